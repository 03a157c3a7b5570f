// The public interface of the library: read a model, then check, solve, sample, simulate or export its network;
// or read a workflow, and schedule it; or forecast a scenario.
#pragma once

#include "input/law_text.hpp"
#include "parser/export.hpp"
#include "parser/model.hpp"
#include "peps/check.hpp"
#include "sim/graphs/makespan.hpp"
#include "sim/platform/scenario.hpp"
#include "sim/sample.hpp"
#include "solvers/generator.hpp"
#include "solvers/solve.hpp"
#include "study/study.hpp"
