#include "spirv/ir/verify.h"

#include <string>

#include "core/dominators.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/type_check.h"
#include "spirv/ir/views.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

/// What holds for each list and each instruction, wherever it stands.
class InstructionVerifier {
 public:
  InstructionVerifier(const Module& module, std::string_view stage)
      : module_(module), stage_(stage) {}

  void require(bool holds, Id id, std::string_view breach) const {
    if (holds) return;
    throw Error("internal error after " + std::string(stage_) + ": %" + std::to_string(id.index) +
                " = " + std::string(name(module_.op(id))) + ": " + std::string(breach));
  }

  /// Since each `prev` must match, a walk that passes this cannot miss the head for ever.
  void check_links(Id head) const {
    Id id = head;
    do {
      const Id next = module_.next(id);
      require(exists(next) && module_.prev(next) == id, id, "its list is broken");
      require(next == head || is_in_use(next), next, "it was removed, but is still in a list");
      id = next;
    } while (id != head);
  }

  void check_operands(Id id) const {
    const Inst& inst = module_[id];
    const OpInfo& op = info(inst.op);
    if (op.is_in_binaries && !has_interface(inst.op) && inst.op != Op::Switch &&
        op.fewest_operands <= op.most_operands) {
      require(inst.count >= op.fewest_operands, id, "operands are missing");
    }
    if (op.has_type) {
      require(is_live_global(inst.type) && info(module_.op(inst.type)).category == Category::Type,
              id, "its type is not a declared type");
    }
    inst.for_each_id([&](Id operand) {
      require(exists(operand) && is_in_use(operand), id, "an operand was removed or replaced");
      require(!module_[operand].is_global || is_live_global(operand), id,
              "an operand is a global that is in no section");
    });
  }

  void check_types(Id id, const Function* function) const {
    // Until it is legalized, HLSL may pass a pointer where one to a look-alike type is wanted.
    const Op op = module_.op(id);
    const bool is_access =
        op == Op::Load || op == Op::Store || op == Op::CopyMemory || is_access_chain(op);
    if (is_access && module_.has_relaxed_types) return;
    const char* fault = type_fault(module_, module_[id], function, module_.has_relaxed_types);
    require(fault == nullptr, id, fault != nullptr ? fault : "");
  }

 private:
  bool exists(Id id) const { return id && id.index < module_.id_limit(); }

  bool is_in_use(Id id) const {
    const Op op = module_.op(id);
    return op != Op::Nop && op != Op::Forward && op != Op::ListHead;
  }

  bool is_live_global(Id id) const {
    if (!exists(id) || !is_in_use(id) || !module_[id].is_global) return false;
    if (module_.op(id) != Op::Function) return module_.next(module_.prev(id)) == id;
    const uint32_t index = module_.function_index(id);
    return index < module_.functions.size() && module_.functions[index].id == id;
  }

  const Module& module_;
  std::string_view stage_;
};

/// Cuts the body into blocks at its markers, follows the edges between them, and then checks each
/// use against the dominator tree.
class FunctionVerifier : InstructionVerifier {
 public:
  FunctionVerifier(const Module& module, const Function& function, std::string_view stage)
      : InstructionVerifier(module, stage), module_(module), function_(function), places_(module) {}

  void run() {
    place_instructions();
    if (module_.is_empty(function_.body)) return;
    const Id last = module_.prev(function_.body);
    require(is_terminator(module_.op(last)), last, "the body does not end in a terminator");
    for (Id id : module_.list(function_.body)) {
      check_position(id);
      if (function_.keeps_blocks) {
        follow_branch(id);
      } else {
        follow_regions(id);
      }
    }
    require(open_.empty(), last, "a region has no End");
    graph_.finish();
    dominators_.compute(graph_);
    Id label;
    for (Id id : module_.list(function_.body)) {
      if (is_marker(module_.op(id))) label = id;
      if (module_.op(id) == Op::Phi) {
        check_phi(id, label);
      } else {
        check_code(id);
      }
    }
  }

 private:
  /// A marker lies at the start of the block that it begins, but an opener's operands are used at
  /// the end of the block before.
  struct Place {
    core::Node block;
    uint32_t position;
  };

  struct OpenRegion {
    Id opener;
    Id arm;  ///< The marker that began the current arm.
    Id innermost_loop;
    Id innermost_breakable;
    uint32_t defaults = 0;
    Id falls_to;  ///< The Case that the current arm exits to.
  };

  void place_instructions() {
    core::Node block = 0;
    uint32_t position = 0;
    for (Id list : {function_.parameters, function_.variables, function_.body}) {
      check_links(list);
      for (Id id : module_.list(list)) {
        const Inst& inst = module_[id];
        if (is_marker(inst.op)) ++block;
        places_[id] = {block, position++};
        const bool is_variable = inst.op == Op::Variable || inst.op == Op::UntypedVariableKHR;
        require(!inst.is_global && is_variable == (list == function_.variables) &&
                    (inst.op == Op::FunctionParameter) == (list == function_.parameters),
                id, "it is in the wrong list");
        check_operands(id);
        if (is_variable) check_types(id, &function_);
      }
    }
    graph_.reset(block + 1);
    if (module_.op(module_.next(function_.body)) == Op::Label) graph_.add_edge(0, 1);
  }

  Place place_of(Id id, Id user) const {
    const Place* place = places_.find(id);
    require(place != nullptr, user, "it names something that is not in this function");
    return *place;
  }
  core::Node block_of(Id id) const { return place_of(id, id).block; }

  void add_edge(core::Node from, Id label, Id source) {
    graph_.add_edge(from, place_of(label, source).block);
  }

  void check_position(Id id) const {
    const Op op = module_.op(id);
    const Op before = module_.op(module_.prev(id));
    const bool ends_arm = is_marker(op) && !is_opener(op);
    const bool is_first = before == Op::Cases || (before == Op::ListHead && op == Op::Label);
    require(is_first || ends_arm == is_terminator(before), id,
            ends_arm ? "the arm before it has no terminator" : "it follows a terminator");
    require(before != Op::Cases || op == Op::Case, id, "it stands before the first Case");
    const bool is_of_graphs =
        op == Op::Label || first_label_operand(module_[id]) < module_[id].count;
    const bool is_of_regions =
        (is_marker(op) && op != Op::Label) || op == Op::Exit || op == Op::Latch;
    require(!(function_.keeps_blocks ? is_of_regions : is_of_graphs), id,
            "regions and SPIR-V's own blocks are mixed");
    if (op != Op::Phi) return;
    require(before == Op::Phi || before == Op::Label || before == Op::End || before == Op::Case ||
                before == Op::Continuing || before == Op::Loop,
            id, "a phi does not stand right after a label");
  }

  void follow_branch(Id id) {
    const Inst& inst = module_[id];
    for (uint32_t i = first_label_operand(inst); i < inst.count && !inst.is_literal(i); ++i) {
      require(module_.op(inst[i]) == Op::Label, id, "its target is no label");
      if (is_terminator(inst.op)) add_edge(block_of(id), inst[i], id);
    }
  }

  void follow_regions(Id id) {
    const Op op = module_.op(id);
    if (is_opener(op)) return open_region(id);
    if (is_marker(op)) return next_arm_or_end(id);
    if (op == Op::Exit) return follow_exit(id);
    if (op == Op::Latch) follow_latch(id);
  }

  void open_region(Id id) {
    const Inst& opener = module_[id];
    require(module_.op(opener.link()) == Op::End && module_[opener.link()].link() == id, id,
            "it is not linked with an End");
    OpenRegion region{id, id};
    if (!open_.empty()) {
      region.innermost_loop = open_.back().innermost_loop;
      region.innermost_breakable = open_.back().innermost_breakable;
    }
    if (opener.op == Op::Loop) region.innermost_loop = id;
    if (opener.op != Op::If) region.innermost_breakable = id;
    open_.push_back(region);
    add_edge(block_of(id) - 1, id, id);
  }

  void next_arm_or_end(Id id) {
    const Inst& marker = module_[id];
    require(!open_.empty() && marker.link() == open_.back().opener, id,
            "it does not belong to the innermost region");
    OpenRegion& region = open_.back();
    const Op arm = module_.op(std::exchange(region.arm, id));
    const bool is_in_order = marker.op == Op::Else         ? arm == Op::If
                             : marker.op == Op::Continuing ? arm == Op::Loop
                             : marker.op == Op::Case       ? arm == Op::Cases || arm == Op::Case
                                                           : arm != Op::If && arm != Op::Loop;
    require(is_in_order, id, "its region has the wrong arms");
    const Id falls_to = std::exchange(region.falls_to, Id{});
    require(!falls_to || falls_to == id, id,
            "the arm before it exits to another Case than the next");
    region.defaults += marker.is_default;
    if (marker.op == Op::Else || marker.op == Op::Case)
      add_edge(block_of(region.opener) - 1, id, id);
    if (marker.op != Op::End) return;
    require(module_[region.opener].link() == id, id, "its opener is linked with another End");
    require(region.defaults == (module_.op(region.opener) == Op::Cases ? 1 : 0), region.opener,
            "exactly one Case must be the default");
    open_.pop_back();
  }

  void follow_exit(Id id) {
    const Id label = module_[id].link();
    const Op kind = module_.op(label);
    require(kind == Op::End || kind == Op::Continuing || kind == Op::Case, id, "it names no label");
    require(!open_.empty() && place_of(label, id).position > place_of(id, id).position, id,
            "it does not jump forward");
    OpenRegion& region = open_.back();
    const Id owner = module_[label].link();
    if (module_.op(owner) == Op::If || kind == Op::Case) {
      require(owner == region.opener, id, "it must end an arm of the region that it exits to");
      if (kind == Op::Case) region.falls_to = label;
    } else if (module_.is_kernel) {
      require(place_of(owner, id).position < place_of(id, id).position, id,
              "it enters a region from outside");
    } else if (module_.op(owner) == Op::Loop) {
      require(owner == region.innermost_loop, id, "it leaves a loop for a label outside it");
    } else {
      require(owner == region.innermost_breakable, id, "it crosses a loop, a switch or a scope");
    }
    add_edge(block_of(id), label, id);
  }

  void follow_latch(Id id) {
    const Inst& latch = module_[id];
    require(!open_.empty() && latch.link() == open_.back().opener &&
                module_.op(open_.back().arm) == Op::Continuing,
            id, "it does not end its loop's Continuing arm");
    require(latch.count == 0 || latch.count == 2, id, "it has a condition without a polarity");
    add_edge(block_of(id), latch.link(), id);
    if (Latch(latch).is_conditional()) add_edge(block_of(id), module_[latch.link()].link(), id);
  }

  void check_dominance(Id value, core::Node block, Id user) const {
    if (module_[value].is_global) return;
    require(info(module_.op(value)).has_type, user, "an operand is not a value");
    require(dominators_.dominates(place_of(value, user).block, block), user,
            "the definition of an operand does not dominate it");
  }

  void check_code(Id id) const {
    const Inst& inst = module_[id];
    const Place place = place_of(id, id);
    const bool branches = inst.op == Op::If || inst.op == Op::Cases;
    require(!branches || inst.count >= 2, id, "operands are missing");
    for (uint32_t i = 0; i < first_label_operand(inst); ++i) {
      if (inst.is_literal(i) || module_[inst[i]].is_global) continue;
      check_dominance(inst[i], place.block - (branches ? 1 : 0), id);
      require(place_of(inst[i], id).position < place.position, id, "it comes before an operand");
    }
    if (branches || (inst.op == Op::Latch && Latch(inst).is_conditional())) {
      const Op wanted = inst.op == Op::Cases ? Op::TypeInt : Op::TypeBool;
      require(module_.op(module_.type_of(inst.condition())) == wanted, id,
              "its condition has the wrong type");
    }
    if (inst.op == Op::End || inst.op == Op::Continuing) {
      const Op next = module_.op(inst.next);
      require(!graph_.predecessors(place.block).empty() || next == Op::Unreachable ||
                  next == Op::Return || next == Op::ReturnValue,
              id, "a label without edges must be followed by Unreachable alone");
    }
    check_types(id, &function_);
  }

  void check_phi(Id id, Id label) const {
    const Inst& phi = module_[id];
    const auto check_incoming = [&](Id value, core::Node from) {
      require(module_.type_of(value) == phi.type, id, "an operand has another type than the phi");
      check_dominance(value, from, id);
    };
    if (function_.keeps_blocks) {
      require(phi.count % 2 == 0, id, "a value has no block");
      for (uint32_t i = 0; i < phi.count; i += 2) {
        check_incoming(phi[i], place_of(phi[i + 1], id).block);
      }
      return;
    }
    IdList edges;
    for (core::Node from : graph_.predecessors(block_of(label))) edges.push_back(literal(from));
    // The entry of a Case is its first edge, although it was followed last.
    if (module_.op(label) == Op::Case) std::ranges::rotate(edges, edges.end() - 1);
    require(phi.count == edges.size(), id, "it does not have one operand for each edge");
    for (uint32_t i = 0; i < phi.count; ++i) check_incoming(phi[i], edges[i].index);
  }

  const Module& module_;
  const Function& function_;
  SideTable<Place> places_;
  std::vector<OpenRegion> open_;
  core::Graph graph_;
  core::Dominators dominators_;
};

void verify_globals(const Module& module, std::string_view stage) {
  const InstructionVerifier verifier(module, stage);
  SparseSet declared(module);
  for (size_t section = 0; section < kSectionCount; ++section) {
    const Id head = module.section(static_cast<Section>(section));
    verifier.check_links(head);
    for (Id id : module.list(head)) {
      const Inst& inst = module[id];
      verifier.check_operands(id);
      if (has_interface(inst.op)) verifier.check_operands(inst.link());
      if (static_cast<Section>(section) == Section::Globals) {
        verifier.require(inst.is_global, id, "it is not marked as global");
        verifier.check_types(id, nullptr);
      }
      if (inst.op == Op::TypeForwardPointer) declared.insert(ForwardPointer(inst).pointer_type());
      const bool is_declaration =
          info(inst.op).category != Category::Other || inst.op == Op::Variable;
      const bool refers_ahead =
          (info(inst.op).has_type && !declared.contains(inst.type)) || inst.any_id([&](Id operand) {
            return !declared.contains(operand) && module.op(operand) != Op::Function;
          });
      verifier.require(!is_declaration || !refers_ahead, id, "it comes before an operand");
      declared.insert(id);
    }
  }
}

}  // namespace

void verify(const Module& module, const Function& function, std::string_view stage) {
  FunctionVerifier(module, function, stage).run();
}

void verify(const Module& module, std::string_view stage) {
  verify_globals(module, stage);
  for (const Function& function : module.functions) verify(module, function, stage);
}

}  // namespace whittle::spirv
