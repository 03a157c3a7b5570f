// The formats of workflows.
#pragma once

#include "peps/base/resources.hpp"
#include "peps/base/watchdog.hpp"
#include "sim/workflow/workflow.hpp"

namespace peps {

using Text = std::shared_ptr<const Source>;

void read_wfformat(const Text& text, WorkflowBuilder& builder);
void read_dax(const Text& text, WorkflowBuilder& builder);
void read_stg(const Text& text, WorkflowBuilder& builder);
void read_dot(const Text& text, WorkflowBuilder& builder);
void read_task_table(const Text& text, WorkflowBuilder& builder);

}  // namespace peps
