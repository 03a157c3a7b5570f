// The public interface of the library: read a model, then check, solve, sample, simulate or export its network;
// or read a workflow, and schedule it; or forecast a scenario.
#pragma once

#include "input/law_text.hpp"
#include "parser/export/export.hpp"
#include "parser/model.hpp"
#include "peps/results/check.hpp"
#include "sim/online/scenario.hpp"
#include "sim/sample.hpp"
#include "sim/workflow/makespan.hpp"
#include "solvers/generator.hpp"
#include "solvers/solve.hpp"
#include "study/study.hpp"
