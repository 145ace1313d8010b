#pragma once

#include <string>
#include <vector>

#include "analysis/delegation/delegation.h"
#include "check/expectations.h"

namespace irlens::checks {

using Findings = std::vector<Finding>;

/// `what rose from 1 to 2`, `what fell from at least 1 to 0`, or that it is as expected.
Finding compare_count(std::string_view check, std::string_view subject, std::string_view what,
                      Range expected, std::uint64_t actual);

Finding unanswered(std::string_view check, std::string_view subject, std::string message);

/// One failure for all nodes with the same fault. `message` is about the first, and `what_all_do`
/// follows their number if there are more: `; 3 nodes come too early`.
Finding structure_fault(std::string_view subject, std::string message,
                        const std::vector<NodeId>& nodes, std::string_view what_all_do);

/// For messages: in quotes, and shortened if it is long.
std::string quoted_name(const Value& value);

/// Unanswered, because the model does not state `what` (such as `shape`) for these values.
Finding not_stated(const Model& model, std::string_view check, std::string_view what,
                   const std::vector<ValueId>& values);

/// A finding for each count in turn, and then for each operator that none of them covers. An
/// operator counts only for the patterns that fit it best.
Findings compare_operators(const Model& model, std::string_view check, const OperatorUses& uses,
                           const Counts& counts, bool ignore_quantize);

/// Why the model cannot tell how it is partitioned, or empty if it can.
std::string why_placement_is_unknown(const Model& model);

/// A backend that is not listed must have no calls.
void check_backends(Findings& findings, const Delegation& delegation, Counts counts);

void check_delegation(Findings& findings, const Model& model, const Delegation& delegation,
                      const Expectations& expected);

/// Looks for the forbidden and the required operators.
void check_operators(Findings& findings, const Model& model, const Delegation& delegation,
                     const Expectations& expected);

/// `x: float32[1,3]` for each input or output.
std::vector<std::string> signature_of(const Model& model, GraphId graph, bool inputs);
/// The elements of the tensors outside delegates. `unknown` is among them if a type is not stated.
std::map<ElementType, std::vector<ValueId>> values_by_element(const Model& model);
/// The entry graph that the signature names, or else the only one that has operators.
std::optional<GraphId> graph_of_signature(const Model& model, const Signature& signature);
Finding compare_signature(const Model& model, const Signature& expected, bool inputs);

/// Element types, signatures and static shapes.
void check_types(Findings& findings, const Model& model, const Expectations& expected);

/// A budget in bytes.
Finding compare_size(std::string_view subject, std::string_view what, std::uint64_t budget,
                     std::uint64_t bytes);
Finding check_macs(const Model& model, std::uint64_t budget);
Finding check_peak_memory(const Model& model, std::uint64_t budget);
void check_compile_budgets(Findings& findings, const Model& model, const Expectations& expected);
void check_budgets(Findings& findings, const Model& model, const Expectations& expected);

/// Finds what makes a model unfit to run: damage, dangling inputs, cycles, uses before definitions,
/// bad weights, and the two faults below. It does not report that the model is incomplete.
void check_faults(Findings& findings, const Model& model);

/// Finds nodes that lack an operand which their operator's schema requires.
void check_required_operands(Findings& findings, const Model& model);
/// Finds nodes in subgraphs that define an outer name again, where the format forbids that.
void check_shadowing(Findings& findings, const Model& model);

/// The nodes that no output needs and that have no side effects.
std::vector<NodeId> dead_nodes(const Model& model);
void check_dead_nodes(Findings& findings, const Model& model);

}  // namespace irlens::checks
