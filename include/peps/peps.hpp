// The public interface of the library: read a model, then check, solve or export its network.
#pragma once

#include "parser/export.hpp"
#include "parser/model.hpp"
#include "peps/check.hpp"
#include "solvers/generator.hpp"
#include "solvers/solve.hpp"
#include "study/study.hpp"
