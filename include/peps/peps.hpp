// The public interface of the library: read a model, then check, solve, sample, simulate or export its network.
#pragma once

#include "parser/export.hpp"
#include "parser/model.hpp"
#include "peps/check.hpp"
#include "sim/sample.hpp"
#include "solvers/generator.hpp"
#include "solvers/solve.hpp"
#include "study/study.hpp"
