#include "spirv/simplify/fold.h"

#include <cmath>

#include "spirv/ir/views.h"
#include "spirv/simplify/elementary.h"
#include "spirv/simplify/evaluate.h"

namespace whittle::spirv {
namespace {

using Reals = SmallVector<double, kMaxLanes>;

/// How a Pack or Unpack instruction maps a lane to a field of bits.
struct Packing {
  uint32_t lanes;
  enum Kind : uint8_t { kUnsigned, kSigned, kHalf } kind;

  uint32_t width() const { return 32 / lanes; }
  double scale() const {
    return static_cast<double>(low_bits(width() - (kind == kSigned ? 1 : 0)));
  }
};

class Folder {
 public:
  Folder(const Context& context, const Inst& inst)
      : context_(context),
        module_(context.module),
        inst_(inst),
        result_(shape(module_, inst.type)) {}

  Id fold() {
    if (result_.is_storage_only) return {};
    if (module_.op(inst_.type) == Op::TypeMatrix) return fold_matrix();
    if (!result_.is_numeric()) return {};
    if (inst_.op == Op::VectorTimesMatrix || inst_.op == Op::MatrixTimesVector ||
        inst_.op == Op::GlslDeterminant) {
      return fold_with_matrix();
    }
    for (Id operand : inst_.args()) {
      if (!shape_of(module_, operand).is_numeric()) return {};
    }
    if (is_lanewise(inst_.op)) return fold_lanewise();
    using enum Packing::Kind;
    switch (inst_.op) {
      case Op::Bitcast: return fold_bitcast();
      case Op::Any:
      case Op::All: return fold_reduction();
      case Op::BitFieldInsert:
      case Op::BitFieldSExtract:
      case Op::BitFieldUExtract: return fold_bit_field();
      case Op::GlslPackUnorm4x8: return pack({4, kUnsigned});
      case Op::GlslPackSnorm4x8: return pack({4, kSigned});
      case Op::GlslPackUnorm2x16: return pack({2, kUnsigned});
      case Op::GlslPackSnorm2x16: return pack({2, kSigned});
      case Op::GlslPackHalf2x16: return pack({2, kHalf});
      case Op::GlslUnpackUnorm4x8: return unpack({4, kUnsigned});
      case Op::GlslUnpackSnorm4x8: return unpack({4, kSigned});
      case Op::GlslUnpackUnorm2x16: return unpack({2, kUnsigned});
      case Op::GlslUnpackSnorm2x16: return unpack({2, kSigned});
      case Op::GlslUnpackHalf2x16: return unpack({2, kHalf});
      case Op::GlslPackDouble2x32:
      case Op::GlslUnpackDouble2x32: return fold_bitcast();
      case Op::GlslLdexp: return fold_ldexp();
      default: return fold_geometry();
    }
  }

 private:
  Id first() const { return Binary(inst_).left(); }
  Id second() const { return Binary(inst_).right(); }
  uint64_t bits(Id constant, uint32_t lane = 0) const {
    return constant_lane(module_, constant, lane);
  }

  Id fold_lanewise() const {
    Lanes lanes;
    for (uint32_t lane = 0; lane < result_.lanes; ++lane) {
      LaneOperands operands{};
      for (uint32_t i = 0; i < inst_.count; ++i) operands[i] = bits(inst_[i], lane);
      const auto value =
          evaluate_lane(inst_.op, shape_of(module_, first()), result_, operands, context_.floats);
      if (!value) return {};
      lanes[lane] = *value;
    }
    return make_constant(module_, inst_.type, lanes);
  }

  Id fold_bitcast() const {
    const Shape from = shape_of(module_, first());
    if (from.width * from.lanes != result_.width * result_.lanes || from.scalar == Scalar::Bool)
      return {};
    Lanes lanes{};
    const uint32_t step = std::min(from.width, result_.width);
    for (uint32_t at = 0; at < from.width * from.lanes; at += step) {
      const uint64_t piece = bits(first(), at / from.width) >> (at % from.width) & low_bits(step);
      lanes[at / result_.width] |= piece << (at % result_.width);
    }
    return make_constant(module_, inst_.type, lanes);
  }

  Id fold_reduction() const {
    const uint32_t lanes = shape_of(module_, first()).lanes;
    uint32_t set = 0;
    for (uint32_t lane = 0; lane < lanes; ++lane) set += bits(first(), lane) != 0;
    return make_splat(module_, inst_.type, inst_.op == Op::Any ? set > 0 : set == lanes);
  }

  Id fold_bit_field() const {
    const bool inserts = inst_.op == Op::BitFieldInsert;
    const uint64_t offset = bits(BitField(inst_).offset());
    const uint64_t size = bits(BitField(inst_).size());
    if (offset >= result_.width || size > result_.width - offset) return {};
    if (!shape_of(module_, first()).same_bits(result_) ||
        (inserts && !shape_of(module_, second()).same_bits(result_)))
      return {};
    const uint64_t mask = low_bits(size) << offset;
    Lanes lanes;
    for (uint32_t lane = 0; lane < result_.lanes; ++lane) {
      const uint64_t base = bits(first(), lane);
      lanes[lane] =
          inserts ? (base & ~mask) | (bits(second(), lane) << offset & mask)
                  : extract_bit_field(inst_.op, result_.width, base, offset, size).value_or(0);
    }
    return make_constant(module_, inst_.type, lanes);
  }

  // Floats. A lane that cannot be folded becomes a NaN, which spreads and fails `from_reals`.

  Reals reals(Id constant) const {
    const Shape type = shape_of(module_, constant);
    Reals values;
    for (uint32_t lane = 0; lane < type.lanes; ++lane) {
      const auto value = type.scalar == Scalar::Float && module_[constant].is_constant
                             ? read_plain_float(constant_lane(module_, constant, lane), type.width)
                             : std::nullopt;
      values.push_back(value.value_or(std::nan("")));
    }
    return values;
  }

  Id from_reals(Id type, const Reals& values) const {
    const Shape to = shape(module_, type);
    if (to.scalar != Scalar::Float || values.size() != to.lanes) return {};
    Lanes lanes;
    for (uint32_t lane = 0; lane < to.lanes; ++lane) {
      const auto value = write_plain_float(values[lane], to.width, context_.floats);
      if (!value) return {};
      lanes[lane] = *value;
    }
    return make_constant(module_, type, lanes);
  }

  static double dot(const Reals& a, const Reals& b) {
    if (a.size() != b.size()) return std::nan("");
    double sum = -0.0;
    for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  }

  /// a + factor * b
  static Reals add_scaled(Reals a, double factor, const Reals& b) {
    for (size_t i = 0; i < a.size(); ++i) a[i] += factor * (i < b.size() ? b[i] : std::nan(""));
    return a;
  }

  static Reals scaled(Reals a, double factor) {
    for (double& value : a) value *= factor;
    return a;
  }

  Reals geometry(const Reals& a, const Reals& b, const Reals& c) const {
    switch (inst_.op) {
      case Op::VectorTimesScalar: return scaled(a, b[0]);
      case Op::Dot: return {dot(a, b)};
      case Op::GlslLength: return {elementary::sqrt(dot(a, a))};
      case Op::GlslDistance:
        return {elementary::sqrt(dot(add_scaled(a, -1, b), add_scaled(a, -1, b)))};
      case Op::GlslNormalize: return scaled(a, 1 / elementary::sqrt(dot(a, a)));
      case Op::GlslReflect: return add_scaled(a, -2 * dot(b, a), b);
      case Op::GlslFaceForward:
        return std::isnan(dot(c, b)) ? Reals() : scaled(a, dot(c, b) < 0 ? 1 : -1);
      case Op::GlslCross:
        if (a.size() != 3 || b.size() != 3) return {};
        return {a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]};
      case Op::GlslRefract: {
        const double cosine = dot(b, a);
        const double k = 1 - c[0] * c[0] * (1 - cosine * cosine);
        if (k < 0) return Reals(a.size(), 0.0);
        return add_scaled(scaled(a, c[0]), -(c[0] * cosine + elementary::sqrt(k)), b);
      }
      default: return {};
    }
  }

  Id fold_geometry() const {
    if (result_.scalar != Scalar::Float || inst_.count > 3) return {};
    std::array<Reals, 3> operands;
    for (uint32_t i = 0; i < inst_.count; ++i) operands[i] = reals(inst_[i]);
    return from_reals(inst_.type, geometry(operands[0], operands[1], operands[2]));
  }

  Id fold_ldexp() const {
    constexpr int64_t kSafeExponent = 14;
    Reals values = reals(first());
    if (values.size() != shape_of(module_, second()).lanes) return {};
    for (uint32_t lane = 0; lane < values.size(); ++lane) {
      const int64_t exponent = sign_extend(bits(second(), lane), shape_of(module_, second()).width);
      const int64_t limit = result_.width == 16 ? kSafeExponent : 8 * kSafeExponent;
      if (exponent > limit || exponent < -limit) return {};
      values[lane] = std::ldexp(values[lane], static_cast<int>(exponent));
    }
    return from_reals(inst_.type, values);
  }

  Id pack(Packing packing) const {
    const Reals values = reals(first());
    if (values.size() != packing.lanes) return {};
    uint64_t word = 0;
    for (uint32_t lane = 0; lane < packing.lanes; ++lane) {
      if (std::isnan(values[lane])) return {};
      uint64_t field = encode_float(values[lane], 16);
      if (packing.kind == Packing::kHalf) {
        if (read_plain_float(field, 16) != values[lane]) return {};
      } else {
        const double low = packing.kind == Packing::kSigned ? -1 : 0;
        const double exact = std::clamp(values[lane], low, 1.0) * packing.scale();
        // Devices round a product near one half either way.
        if (std::abs(std::abs(exact - std::trunc(exact)) - 0.5) < 0x1p-6) return {};
        field = std::llround(exact);
      }
      word |= (field & low_bits(packing.width())) << (lane * packing.width());
    }
    return make_splat(module_, inst_.type, word);
  }

  Id unpack(Packing packing) const {
    Reals values;
    for (uint32_t lane = 0; lane < packing.lanes; ++lane) {
      const uint64_t field = bits(first()) >> (lane * packing.width()) & low_bits(packing.width());
      const auto number =
          static_cast<double>(packing.kind == Packing::kSigned ? sign_extend(field, packing.width())
                                                               : static_cast<int64_t>(field));
      values.push_back(packing.kind == Packing::kHalf
                           ? read_plain_float(field, 16).value_or(std::nan(""))
                           : std::max(number / packing.scale(), -1.0));
    }
    return from_reals(inst_.type, values);
  }

  // Matrices, as lists of columns.

  using Matrix = std::vector<Reals>;

  Matrix columns(Id constant) const {
    const Id type = module_.type_of(constant);
    Matrix matrix;
    for (uint32_t i = 0; module_.op(type) == Op::TypeMatrix && i < *member_count(module_, type);
         ++i) {
      matrix.push_back(reals(constant_member(module_, constant, i)));
    }
    return matrix;
  }

  static Matrix transposed(const Matrix& matrix) {
    Matrix rows(matrix.empty() ? 0 : matrix[0].size());
    for (const Reals& column : matrix) {
      for (size_t row = 0; row < rows.size(); ++row) rows[row].push_back(column[row]);
    }
    return rows;
  }

  static Reals dot_each(const Reals& vector, const Matrix& matrix) {
    Reals values;
    for (const Reals& column : matrix) values.push_back(dot(vector, column));
    return values;
  }

  static double cofactor(Matrix matrix, size_t column, size_t row) {
    matrix.erase(matrix.begin() + column);
    for (Reals& rest : matrix) rest.erase(rest.begin() + row);
    return ((column + row) % 2 == 0 ? 1 : -1) * (matrix.empty() ? 1 : determinant(matrix));
  }

  static double determinant(const Matrix& matrix) {
    if (matrix.empty() || matrix.size() != matrix[0].size()) return std::nan("");
    double sum = 0;
    for (size_t i = 0; i < matrix.size(); ++i) sum += matrix[i][0] * cofactor(matrix, i, 0);
    return sum;
  }

  Id fold_with_matrix() const {
    if (inst_.op == Op::GlslDeterminant)
      return from_reals(inst_.type, {determinant(columns(first()))});
    return from_reals(inst_.type, inst_.op == Op::VectorTimesMatrix
                                      ? dot_each(reals(first()), columns(second()))
                                      : dot_each(reals(second()), transposed(columns(first()))));
  }

  Matrix matrix_result() const {
    Matrix result;
    const Matrix matrix = columns(first());
    if (inst_.op == Op::Transpose) return transposed(matrix);
    if (inst_.op == Op::MatrixTimesMatrix) {
      for (const Reals& column : columns(second()))
        result.push_back(dot_each(column, transposed(matrix)));
    } else if (inst_.op == Op::OuterProduct) {
      for (double factor : reals(second())) result.push_back(scaled(reals(first()), factor));
    } else if (inst_.op == Op::MatrixTimesScalar && reals(second()).size() == 1) {
      for (const Reals& column : matrix) result.push_back(scaled(column, reals(second())[0]));
    } else if (inst_.op == Op::GlslMatrixInverse && std::isnormal(determinant(matrix))) {
      result = matrix;
      for (size_t column = 0; column < matrix.size(); ++column) {
        for (size_t row = 0; row < matrix.size(); ++row) {
          result[row][column] = cofactor(matrix, column, row) / determinant(matrix);
        }
      }
    }
    return result;
  }

  Id fold_matrix() const {
    const Matrix matrix = matrix_result();
    if (matrix.size() != member_count(module_, inst_.type)) return {};
    IdList members;
    for (const Reals& column : matrix) {
      members.push_back(from_reals(member_type(module_, inst_.type, 0), column));
      if (!members.back()) return {};
    }
    return module_.intern(Op::ConstantComposite, inst_.type, members);
  }

  const Context& context_;
  Module& module_;
  const Inst& inst_;
  Shape result_;
};

}  // namespace

Id fold(const Context& context, const Inst& inst) {
  if (inst.literals != 0) return {};
  for (Id operand : inst.args()) {
    if (!context.module[operand].is_constant) return {};
  }
  return Folder(context, inst).fold();
}

}  // namespace whittle::spirv
