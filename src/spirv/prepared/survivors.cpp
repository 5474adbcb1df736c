#include "spirv/prepared/survivors.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/edits.h"
#include "spirv/prepared/reached_code.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kBitsPerWord = 64;

/// A location's parts are ids, though marked as literals since they may be absent.
template <typename Instruction, typename Visit>
WHITTLE_ALWAYS_INLINE inline void for_each_reference(Instruction& inst, const Visit& visit) {
  if (inst.op == Op::Location) {
    for (auto& part : inst.args()) visit(part);
  } else {
    inst.for_each_id(visit);
  }
}

class SurvivorSearch {
 public:
  SurvivorSearch(const Outline& outline, const ReachedCode& code)
      : outline_(outline),
        code_(code),
        marks_(outline.order.size() / kBitsPerWord + 1),
        is_owner_marked_(outline.outer_owner.size()) {
    is_owner_marked_[Outline::kNoOwner] = true;
    for (Id id : outline.lasting_declarations) mark(id);
    for (const FunctionOutline& function : outline.functions) {
      if (function.is_root) mark(function.function->id);
    }
    // The list grows on the way.
    for (size_t next = 0; next < found_.size();) visit(found_[next++]);
  }

  bool is_marked(Id id) const {
    const uint32_t place = outline_.place_in_order[id.index];
    return (marks_[place / kBitsPerWord] >> place % kBitsPerWord & 1) != 0;
  }

  /// Their places in the outline's order, ascending.
  std::vector<uint32_t> places() const {
    std::vector<uint32_t> places;
    places.reserve(found_.size());
    for (uint32_t word = 0; word < marks_.size(); ++word) {
      for (uint64_t left = marks_[word]; left != 0; left &= left - 1) {
        places.push_back(word * kBitsPerWord + std::countr_zero(left));
      }
    }
    return places;
  }

 private:
  WHITTLE_ALWAYS_INLINE void mark(Id id) {
    if (!id || is_marked(id)) return;
    const uint32_t place = outline_.place_in_order[id.index];
    marks_[place / kBitsPerWord] |= uint64_t{1} << place % kBitsPerWord;
    found_.push_back(id);
  }

  void visit(Id id) {
    const Inst& inst = code_.current(id);
    for (Id other : {inst.type, inst.decorations, inst.names, inst.location}) mark(other);
    if (outline_.place_in_order[id.index] < outline_.first_in_functions) {
      // An interface lists whichever of its variables survive.
      if (inst.op != Op::Interface) for_each_reference(inst, [&](Id operand) { mark(operand); });
      return;
    }
    inst.for_each_id([&](Id operand) {
      const Id value = code_.values.resolve(operand);
      mark(code_.values.is_computed(value) ? outline_.module.type_of(value) : value);
    });
    for (uint32_t owner = outline_.owner_of[id.index]; !is_owner_marked_[owner];
         owner = outline_.outer_owner[owner]) {
      is_owner_marked_[owner] = true;
      code_.for_each_part_of(owner, [&](Id part) { mark(part); });
    }
  }

  const Outline& outline_;
  const ReachedCode& code_;
  std::vector<uint64_t> marks_;  ///< A bit for each place in the order.
  std::vector<uint8_t> is_owner_marked_;
  std::vector<Id> found_;
};

class SurvivorCopier {
 public:
  SurvivorCopier(const Outline& outline, const ReachedCode& code, uint32_t least_room)
      : outline_(outline),
        code_(code),
        search_(outline, code),
        places_(search_.places()),
        images_(new uint32_t[outline.module.id_limit()]),
        copy_(std::make_unique<Module>(places_.size() + 1, places_.size() * kWordsPerInstruction,
                                       least_room)) {
    static_cast<ModuleTraits&>(*copy_) = outline.module;
    images_[0] = 0;
    for (uint32_t i = 0; i < places_.size(); ++i) images_[outline.order[places_[i]].index] = i + 1;
  }

  std::unique_ptr<Module> copy() {
    for (const uint32_t place : places_) {
      const Id original = outline_.order[place];
      Inst& inst = (*copy_)[image(original)] = code_.current(original);
      copy_->set_operands(inst, Operands(inst.args()));
      for (Id* field : {&inst.type, &inst.decorations, &inst.names, &inst.location}) {
        *field = image(*field);
      }
      if (place < outline_.first_in_functions) {
        add_declaration(place, image(original), inst);
      } else {
        add_code(image(original), inst);
      }
    }
    return std::move(copy_);
  }

 private:
  static constexpr size_t kWordsPerInstruction = 4;

  Id image(Id original) const { return Id{images_[original.index]}; }

  void add_declaration(uint32_t place, Id id, Inst& inst) {
    if (inst.op == Op::Interface) {
      erase_operands_if(inst, [&](Id variable) { return !search_.is_marked(variable); });
    }
    for_each_reference(inst, [&](Id& operand) { operand = image(operand); });
    if (place >= outline_.first_in_sections) {
      copy_->append(copy_->section(outline_.section_at[place - outline_.first_in_sections]), id);
      copy_->intern_existing(id);
    } else if (info(inst.op).category == Category::Annotation ||
               is_one_of(inst.op, Op::Location, Op::Line)) {
      copy_->adopt_interned(id);
    }
  }

  void add_code(Id id, Inst& inst) {
    inst.has_known_bits_applied = false;
    inst.for_each_id([&](Id& operand) {
      const Id value = code_.values.resolve(operand);
      operand = code_.values.is_computed(value)
                    ? make_splat(*copy_, image(outline_.module.type_of(value)),
                                 code_.values.bits_of(value).value_or(0))
                    : image(value);
    });
    if (inst.op == Op::Function) {
      copy_->add_function(id);
      return;
    }
    const Function& function = copy_->functions.back();
    const Id list = inst.op == Op::FunctionParameter ? function.parameters
                    : VariableDecl::matches(inst.op) ? function.variables
                                                     : function.body;
    copy_->append(list, id);
  }

  const Outline& outline_;
  const ReachedCode& code_;
  const SurvivorSearch search_;
  const std::vector<uint32_t> places_;
  /// By id: that of its copy. It is not cleared, since only those of survivors are read.
  std::unique_ptr<uint32_t[]> images_;
  std::unique_ptr<Module> copy_;
};

}  // namespace

std::unique_ptr<Module> copy_survivors(const Outline& outline, const SpecValues& constants,
                                       uint32_t least_room) {
  const ReachedCode code(outline, constants);
  return SurvivorCopier(outline, code, least_room).copy();
}

}  // namespace whittle::spirv
