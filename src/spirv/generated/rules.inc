// Written by `./dev generate`. Change its sources instead; see docs/development.md.
switch (inst.op) {
  case Op::IAdd:
    // (IAdd x 0) => x
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (IAdd (IAdd x #a) #b) => (IAdd x (IAdd a b))
    if (m.is_inner(inst[0], Op::IAdd) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::IAdd, {m[inst[0]][0], m.fold(Op::IAdd, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (IAdd (ISub x #a) #b) => (IAdd x (ISub b a))
    if (m.is_inner(inst[0], Op::ISub) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::IAdd, {m[inst[0]][0], m.fold(Op::ISub, {inst[1], m[inst[0]][1]})})) return result;
    }
    // (IAdd (ISub #a x) #b) => (ISub (IAdd a b) x)
    if (m.is_inner(inst[0], Op::ISub) && m[m[inst[0]][0]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::ISub, {m.fold(Op::IAdd, {m[inst[0]][0], inst[1]}), m[inst[0]][1]})) return result;
    }
    // (IAdd (ISub x y) y) => x
    if (m.is_inner(inst[0], Op::ISub) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    if (m.is_inner(inst[1], Op::ISub) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.as_result(m[inst[1]][0])) return result;
    }
    // (IAdd x (SNegate y)) => (ISub x y)
    if (m.is_inner(inst[1], Op::SNegate)) {
      if (const Id result = m.emit(Op::ISub, {inst[0], m[inst[1]][0]})) return result;
    }
    if (m.is_inner(inst[0], Op::SNegate)) {
      if (const Id result = m.emit(Op::ISub, {inst[1], m[inst[0]][0]})) return result;
    }
    // (IAdd x (ISub 0 y)) => (ISub x y)
    if (m.is_inner(inst[1], Op::ISub) && m.equals(m[inst[1]][0], int64_t{0})) {
      if (const Id result = m.emit(Op::ISub, {inst[0], m[inst[1]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::ISub) && m.equals(m[inst[0]][0], int64_t{0})) {
      if (const Id result = m.emit(Op::ISub, {inst[1], m[inst[0]][1]})) return result;
    }
    // (IAdd (IMul x #a) (IMul x #b)) => (IMul x (IAdd a b))
    if (m.is_inner(inst[0], Op::IMul) && m[m[inst[0]][1]].is_constant && m.is_inner(inst[1], Op::IMul) && m[inst[1]][0] == m[inst[0]][0] && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::IMul, {m[inst[0]][0], m.fold(Op::IAdd, {m[inst[0]][1], m[inst[1]][1]})})) return result;
    }
    if (m.is_inner(inst[0], Op::IMul) && m[m[inst[0]][1]].is_constant && m.is_inner(inst[1], Op::IMul) && m[inst[1]][0] == m[inst[0]][0] && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::IMul, {m[inst[0]][0], m.fold(Op::IAdd, {m[inst[1]][1], m[inst[0]][1]})})) return result;
    }
    break;
  case Op::ISub:
    // (ISub x 0) => x
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (ISub 0 x) => (SNegate x)
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.emit(Op::SNegate, {inst[1]})) return result;
    }
    // (ISub x x) => 0
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (ISub (IAdd x y) y) => x
    if (m.is_inner(inst[0], Op::IAdd) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    if (m.is_inner(inst[0], Op::IAdd) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.as_result(m[inst[0]][1])) return result;
    }
    // (ISub x (IAdd x y)) => (ISub 0 y)
    if (m.is_inner(inst[1], Op::IAdd) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::ISub, {m.constant(int64_t{0}), m[inst[1]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::IAdd) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.emit(Op::ISub, {m.constant(int64_t{0}), m[inst[1]][0]})) return result;
    }
    // (ISub x (ISub x y)) => y
    if (m.is_inner(inst[1], Op::ISub) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.as_result(m[inst[1]][1])) return result;
    }
    // (ISub x (SNegate y)) => (IAdd x y)
    if (m.is_inner(inst[1], Op::SNegate)) {
      if (const Id result = m.emit(Op::IAdd, {inst[0], m[inst[1]][0]})) return result;
    }
    // (ISub x (ISub 0 y)) => (IAdd x y)
    if (m.is_inner(inst[1], Op::ISub) && m.equals(m[inst[1]][0], int64_t{0})) {
      if (const Id result = m.emit(Op::IAdd, {inst[0], m[inst[1]][1]})) return result;
    }
    // (ISub (IAdd x #a) #b) => (IAdd x (ISub a b))
    if (m.is_inner(inst[0], Op::IAdd) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::IAdd, {m[inst[0]][0], m.fold(Op::ISub, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (ISub (ISub x #a) #b) => (ISub x (IAdd a b))
    if (m.is_inner(inst[0], Op::ISub) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::ISub, {m[inst[0]][0], m.fold(Op::IAdd, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (ISub #a (IAdd x #b)) => (ISub (ISub a b) x)
    if (m[inst[0]].is_constant && m.is_inner(inst[1], Op::IAdd) && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::ISub, {m.fold(Op::ISub, {inst[0], m[inst[1]][1]}), m[inst[1]][0]})) return result;
    }
    // (ISub #a (ISub x #b)) => (ISub (IAdd a b) x)
    if (m[inst[0]].is_constant && m.is_inner(inst[1], Op::ISub) && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::ISub, {m.fold(Op::IAdd, {inst[0], m[inst[1]][1]}), m[inst[1]][0]})) return result;
    }
    // (ISub #a (ISub #b x)) => (IAdd x (ISub a b))
    if (m[inst[0]].is_constant && m.is_inner(inst[1], Op::ISub) && m[m[inst[1]][0]].is_constant) {
      if (const Id result = m.emit(Op::IAdd, {m[inst[1]][1], m.fold(Op::ISub, {inst[0], m[inst[1]][0]})})) return result;
    }
    // (ISub (SNegate x) #a) => (ISub (SNegate a) x)
    if (m.is_inner(inst[0], Op::SNegate) && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::ISub, {m.fold(Op::SNegate, {inst[1]}), m[inst[0]][0]})) return result;
    }
    // (ISub (IAdd x y) (IAdd x z)) => (ISub y z)
    if (m.is_inner(inst[0], Op::IAdd) && m.is_inner(inst[1], Op::IAdd) && m[inst[1]][0] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::ISub, {m[inst[0]][1], m[inst[1]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::IAdd) && m.is_inner(inst[1], Op::IAdd) && m[inst[1]][1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::ISub, {m[inst[0]][1], m[inst[1]][0]})) return result;
    }
    if (m.is_inner(inst[0], Op::IAdd) && m.is_inner(inst[1], Op::IAdd) && m[inst[1]][0] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::ISub, {m[inst[0]][0], m[inst[1]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::IAdd) && m.is_inner(inst[1], Op::IAdd) && m[inst[1]][1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::ISub, {m[inst[0]][0], m[inst[1]][0]})) return result;
    }
    // (ISub (ISub x y) x) => (ISub 0 y)
    if (m.is_inner(inst[0], Op::ISub) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::ISub, {m.constant(int64_t{0}), m[inst[0]][1]})) return result;
    }
    // (ISub (IMul x #a) (IMul x #b)) => (IMul x (ISub a b))
    if (m.is_inner(inst[0], Op::IMul) && m[m[inst[0]][1]].is_constant && m.is_inner(inst[1], Op::IMul) && m[inst[1]][0] == m[inst[0]][0] && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::IMul, {m[inst[0]][0], m.fold(Op::ISub, {m[inst[0]][1], m[inst[1]][1]})})) return result;
    }
    break;
  case Op::SNegate:
    // (SNegate (IAdd x #a)) => (ISub (SNegate a) x)
    if (m.is_inner(inst[0], Op::IAdd) && m[m[inst[0]][1]].is_constant) {
      if (const Id result = m.emit(Op::ISub, {m.fold(Op::SNegate, {m[inst[0]][1]}), m[inst[0]][0]})) return result;
    }
    // (SNegate (SNegate x)) => x
    if (m.is_inner(inst[0], Op::SNegate)) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    // (SNegate (ISub x y)) => (ISub y x)
    if (m.is_inner(inst[0], Op::ISub)) {
      if (const Id result = m.emit(Op::ISub, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    // (SNegate (IMul x #a)) => (IMul x (SNegate a))
    if (m.is_inner(inst[0], Op::IMul) && m[m[inst[0]][1]].is_constant) {
      if (const Id result = m.emit(Op::IMul, {m[inst[0]][0], m.fold(Op::SNegate, {m[inst[0]][1]})})) return result;
    }
    break;
  case Op::IMul:
    // (IMul x 0) => 0
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (IMul x 1) => x
    if (m.equals(inst[1], int64_t{1})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (IMul x -1) => (SNegate x)
    if (m.equals(inst[1], int64_t{-1})) {
      if (const Id result = m.emit(Op::SNegate, {inst[0]})) return result;
    }
    // (IMul (IMul x #a) #b) => (IMul x (IMul a b))
    if (m.is_inner(inst[0], Op::IMul) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::IMul, {m[inst[0]][0], m.fold(Op::IMul, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (IMul (SNegate x) #a) => (IMul x (SNegate a))
    if (m.is_inner(inst[0], Op::SNegate) && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::IMul, {m[inst[0]][0], m.fold(Op::SNegate, {inst[1]})})) return result;
    }
    // (IMul (SNegate x) (SNegate y)) => (IMul x y)
    if (m.is_inner(inst[0], Op::SNegate) && m.is_inner(inst[1], Op::SNegate)) {
      if (const Id result = m.emit(Op::IMul, {m[inst[0]][0], m[inst[1]][0]})) return result;
    }
    if (m.is_inner(inst[0], Op::SNegate) && m.is_inner(inst[1], Op::SNegate)) {
      if (const Id result = m.emit(Op::IMul, {m[inst[1]][0], m[inst[0]][0]})) return result;
    }
    break;
  case Op::UDiv:
    // (UDiv x 1) => x
    if (m.equals(inst[1], int64_t{1})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (UDiv 0 x) => 0
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (UDiv x x) => 1
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(int64_t{1})) return result;
    }
    break;
  case Op::SDiv:
    // (SDiv x 1) => x
    if (m.equals(inst[1], int64_t{1})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (SDiv 0 x) => 0
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (SDiv x x) => 1
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(int64_t{1})) return result;
    }
    // (SDiv x -1) => (SNegate x)
    if (m.equals(inst[1], int64_t{-1})) {
      if (const Id result = m.emit(Op::SNegate, {inst[0]})) return result;
    }
    break;
  case Op::UMod:
    // (UMod x 1) => 0
    if (m.equals(inst[1], int64_t{1})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (UMod 0 x) => 0
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (UMod (UMod x y) y) => (UMod x y)
    if (m.is_inner(inst[0], Op::UMod) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::UMod, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    break;
  case Op::SRem:
    // (SRem x 1) => 0
    if (m.equals(inst[1], int64_t{1})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (SRem 0 x) => 0
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    break;
  case Op::SMod:
    // (SMod x 1) => 0
    if (m.equals(inst[1], int64_t{1})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (SMod 0 x) => 0
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    break;
  case Op::GlslUMin:
    // (GlslUMin x x) => x
    if (inst[1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (GlslUMin x 0) => 0
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (GlslUMin (GlslUMin x #a) #b) => (GlslUMin x (GlslUMin a b))
    if (m.is_inner(inst[0], Op::GlslUMin) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::GlslUMin, {m[inst[0]][0], m.fold(Op::GlslUMin, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (GlslUMin (GlslUMin x y) y) => (GlslUMin x y)
    if (m.is_inner(inst[0], Op::GlslUMin) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::GlslUMin, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::GlslUMin) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.emit(Op::GlslUMin, {m[inst[1]][0], inst[0]})) return result;
    }
    if (m.is_inner(inst[0], Op::GlslUMin) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::GlslUMin, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    if (m.is_inner(inst[1], Op::GlslUMin) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::GlslUMin, {m[inst[1]][1], inst[0]})) return result;
    }
    break;
  case Op::GlslUMax:
    // (GlslUMax x x) => x
    if (inst[1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (GlslUMax x 0) => x
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (GlslUMax (GlslUMax x #a) #b) => (GlslUMax x (GlslUMax a b))
    if (m.is_inner(inst[0], Op::GlslUMax) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::GlslUMax, {m[inst[0]][0], m.fold(Op::GlslUMax, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (GlslUMax (GlslUMax x y) y) => (GlslUMax x y)
    if (m.is_inner(inst[0], Op::GlslUMax) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::GlslUMax, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::GlslUMax) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.emit(Op::GlslUMax, {m[inst[1]][0], inst[0]})) return result;
    }
    if (m.is_inner(inst[0], Op::GlslUMax) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::GlslUMax, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    if (m.is_inner(inst[1], Op::GlslUMax) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::GlslUMax, {m[inst[1]][1], inst[0]})) return result;
    }
    break;
  case Op::GlslSMin:
    // (GlslSMin x x) => x
    if (inst[1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (GlslSMin (GlslSMin x #a) #b) => (GlslSMin x (GlslSMin a b))
    if (m.is_inner(inst[0], Op::GlslSMin) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::GlslSMin, {m[inst[0]][0], m.fold(Op::GlslSMin, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (GlslSMin (GlslSMin x y) y) => (GlslSMin x y)
    if (m.is_inner(inst[0], Op::GlslSMin) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::GlslSMin, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::GlslSMin) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.emit(Op::GlslSMin, {m[inst[1]][0], inst[0]})) return result;
    }
    if (m.is_inner(inst[0], Op::GlslSMin) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::GlslSMin, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    if (m.is_inner(inst[1], Op::GlslSMin) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::GlslSMin, {m[inst[1]][1], inst[0]})) return result;
    }
    break;
  case Op::GlslSMax:
    // (GlslSMax x x) => x
    if (inst[1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (GlslSMax (GlslSMax x #a) #b) => (GlslSMax x (GlslSMax a b))
    if (m.is_inner(inst[0], Op::GlslSMax) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::GlslSMax, {m[inst[0]][0], m.fold(Op::GlslSMax, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (GlslSMax (GlslSMax x y) y) => (GlslSMax x y)
    if (m.is_inner(inst[0], Op::GlslSMax) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::GlslSMax, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::GlslSMax) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.emit(Op::GlslSMax, {m[inst[1]][0], inst[0]})) return result;
    }
    if (m.is_inner(inst[0], Op::GlslSMax) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::GlslSMax, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    if (m.is_inner(inst[1], Op::GlslSMax) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::GlslSMax, {m[inst[1]][1], inst[0]})) return result;
    }
    break;
  case Op::GlslSAbs:
    // (GlslSAbs (SNegate x)) => (GlslSAbs x)
    if (m.is_inner(inst[0], Op::SNegate)) {
      if (const Id result = m.emit(Op::GlslSAbs, {m[inst[0]][0]})) return result;
    }
    break;
  case Op::BitwiseAnd:
    // (BitwiseAnd x 0) => 0
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (BitwiseAnd x -1) => x
    if (m.equals(inst[1], int64_t{-1})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (BitwiseAnd x x) => x
    if (inst[1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (BitwiseAnd (BitwiseAnd x #a) #b) => (BitwiseAnd x (BitwiseAnd a b))
    if (m.is_inner(inst[0], Op::BitwiseAnd) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::BitwiseAnd, {m[inst[0]][0], m.fold(Op::BitwiseAnd, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (BitwiseAnd (BitwiseAnd x #a) (BitwiseAnd x #b)) => (BitwiseAnd x (BitwiseAnd a b))
    if (m.is_inner(inst[0], Op::BitwiseAnd) && m[m[inst[0]][1]].is_constant && m.is_inner(inst[1], Op::BitwiseAnd) && m[inst[1]][0] == m[inst[0]][0] && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::BitwiseAnd, {m[inst[0]][0], m.fold(Op::BitwiseAnd, {m[inst[0]][1], m[inst[1]][1]})})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseAnd) && m[m[inst[0]][1]].is_constant && m.is_inner(inst[1], Op::BitwiseAnd) && m[inst[1]][0] == m[inst[0]][0] && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::BitwiseAnd, {m[inst[0]][0], m.fold(Op::BitwiseAnd, {m[inst[1]][1], m[inst[0]][1]})})) return result;
    }
    // (BitwiseAnd (BitwiseAnd x y) y) => (BitwiseAnd x y)
    if (m.is_inner(inst[0], Op::BitwiseAnd) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::BitwiseAnd, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseAnd) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.emit(Op::BitwiseAnd, {m[inst[1]][0], inst[0]})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseAnd) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::BitwiseAnd, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseAnd) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::BitwiseAnd, {m[inst[1]][1], inst[0]})) return result;
    }
    // (BitwiseAnd (BitwiseOr x y) y) => y
    if (m.is_inner(inst[0], Op::BitwiseOr) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.as_result(m[inst[0]][1])) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseOr) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseOr) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseOr) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    break;
  case Op::BitwiseOr:
    // (BitwiseOr x 0) => x
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (BitwiseOr x -1) => -1
    if (m.equals(inst[1], int64_t{-1})) {
      if (const Id result = m.constant(int64_t{-1})) return result;
    }
    // (BitwiseOr x x) => x
    if (inst[1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (BitwiseOr (BitwiseOr x #a) #b) => (BitwiseOr x (BitwiseOr a b))
    if (m.is_inner(inst[0], Op::BitwiseOr) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::BitwiseOr, {m[inst[0]][0], m.fold(Op::BitwiseOr, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (BitwiseOr (BitwiseOr x #a) (BitwiseOr x #b)) => (BitwiseOr x (BitwiseOr a b))
    if (m.is_inner(inst[0], Op::BitwiseOr) && m[m[inst[0]][1]].is_constant && m.is_inner(inst[1], Op::BitwiseOr) && m[inst[1]][0] == m[inst[0]][0] && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::BitwiseOr, {m[inst[0]][0], m.fold(Op::BitwiseOr, {m[inst[0]][1], m[inst[1]][1]})})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseOr) && m[m[inst[0]][1]].is_constant && m.is_inner(inst[1], Op::BitwiseOr) && m[inst[1]][0] == m[inst[0]][0] && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::BitwiseOr, {m[inst[0]][0], m.fold(Op::BitwiseOr, {m[inst[1]][1], m[inst[0]][1]})})) return result;
    }
    // (BitwiseOr (BitwiseAnd x #a) (BitwiseAnd x #b)) => (BitwiseAnd x (BitwiseOr a b))
    if (m.is_inner(inst[0], Op::BitwiseAnd) && m[m[inst[0]][1]].is_constant && m.is_inner(inst[1], Op::BitwiseAnd) && m[inst[1]][0] == m[inst[0]][0] && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::BitwiseAnd, {m[inst[0]][0], m.fold(Op::BitwiseOr, {m[inst[0]][1], m[inst[1]][1]})})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseAnd) && m[m[inst[0]][1]].is_constant && m.is_inner(inst[1], Op::BitwiseAnd) && m[inst[1]][0] == m[inst[0]][0] && m[m[inst[1]][1]].is_constant) {
      if (const Id result = m.emit(Op::BitwiseAnd, {m[inst[0]][0], m.fold(Op::BitwiseOr, {m[inst[1]][1], m[inst[0]][1]})})) return result;
    }
    // (BitwiseOr (BitwiseOr x y) y) => (BitwiseOr x y)
    if (m.is_inner(inst[0], Op::BitwiseOr) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::BitwiseOr, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseOr) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.emit(Op::BitwiseOr, {m[inst[1]][0], inst[0]})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseOr) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::BitwiseOr, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseOr) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::BitwiseOr, {m[inst[1]][1], inst[0]})) return result;
    }
    // (BitwiseOr (BitwiseAnd x y) y) => y
    if (m.is_inner(inst[0], Op::BitwiseAnd) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.as_result(m[inst[0]][1])) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseAnd) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseAnd) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseAnd) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    break;
  case Op::BitwiseXor:
    // (BitwiseXor x 0) => x
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (BitwiseXor x -1) => (Not x)
    if (m.equals(inst[1], int64_t{-1})) {
      if (const Id result = m.emit(Op::Not, {inst[0]})) return result;
    }
    // (BitwiseXor x x) => 0
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    // (BitwiseXor (BitwiseXor x y) y) => x
    if (m.is_inner(inst[0], Op::BitwiseXor) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.as_result(m[inst[1]][0])) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseXor) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.as_result(m[inst[0]][1])) return result;
    }
    if (m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.as_result(m[inst[1]][1])) return result;
    }
    // (BitwiseXor (BitwiseXor x #a) #b) => (BitwiseXor x (BitwiseXor a b))
    if (m.is_inner(inst[0], Op::BitwiseXor) && m[m[inst[0]][1]].is_constant && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::BitwiseXor, {m[inst[0]][0], m.fold(Op::BitwiseXor, {m[inst[0]][1], inst[1]})})) return result;
    }
    // (BitwiseXor (BitwiseXor x y) (BitwiseXor x z)) => (BitwiseXor y z)
    if (m.is_inner(inst[0], Op::BitwiseXor) && m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][0] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::BitwiseXor, {m[inst[0]][1], m[inst[1]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseXor) && m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][0] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::BitwiseXor, {m[inst[1]][1], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseXor) && m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::BitwiseXor, {m[inst[0]][1], m[inst[1]][0]})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseXor) && m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][0] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::BitwiseXor, {m[inst[1]][1], m[inst[0]][0]})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseXor) && m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][0] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::BitwiseXor, {m[inst[0]][0], m[inst[1]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseXor) && m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::BitwiseXor, {m[inst[1]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseXor) && m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::BitwiseXor, {m[inst[0]][0], m[inst[1]][0]})) return result;
    }
    if (m.is_inner(inst[0], Op::BitwiseXor) && m.is_inner(inst[1], Op::BitwiseXor) && m[inst[1]][1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::BitwiseXor, {m[inst[1]][0], m[inst[0]][0]})) return result;
    }
    break;
  case Op::Not:
    // (Not (Not x)) => x
    if (m.is_inner(inst[0], Op::Not)) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    break;
  case Op::ShiftLeftLogical:
    // (ShiftLeftLogical x 0) => x
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (ShiftLeftLogical 0 x) => 0
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    break;
  case Op::ShiftRightLogical:
    // (ShiftRightLogical x 0) => x
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (ShiftRightLogical 0 x) => 0
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    break;
  case Op::ShiftRightArithmetic:
    // (ShiftRightArithmetic x 0) => x
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (ShiftRightArithmetic 0 x) => 0
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(int64_t{0})) return result;
    }
    break;
  case Op::IEqual:
    // (IEqual x x) => true
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(true)) return result;
    }
    break;
  case Op::INotEqual:
    // (INotEqual x x) => false
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(false)) return result;
    }
    break;
  case Op::ULessThan:
    // (ULessThan x x) => false
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(false)) return result;
    }
    // (ULessThan x 0) => false
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.constant(false)) return result;
    }
    // (ULessThan -1 x) => false
    if (m.equals(inst[0], int64_t{-1})) {
      if (const Id result = m.constant(false)) return result;
    }
    // (ULessThan (GlslUMax x y) y) => false
    if (m.is_inner(inst[0], Op::GlslUMax) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.constant(false)) return result;
    }
    if (m.is_inner(inst[0], Op::GlslUMax) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(false)) return result;
    }
    break;
  case Op::SLessThan:
    // (SLessThan x x) => false
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(false)) return result;
    }
    // (SLessThan (GlslSMax x y) y) => false
    if (m.is_inner(inst[0], Op::GlslSMax) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.constant(false)) return result;
    }
    if (m.is_inner(inst[0], Op::GlslSMax) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(false)) return result;
    }
    break;
  case Op::UGreaterThan:
    // (UGreaterThan x x) => false
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(false)) return result;
    }
    // (UGreaterThan 0 x) => false
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(false)) return result;
    }
    // (UGreaterThan x -1) => false
    if (m.equals(inst[1], int64_t{-1})) {
      if (const Id result = m.constant(false)) return result;
    }
    // (UGreaterThan (GlslUMin x y) y) => false
    if (m.is_inner(inst[0], Op::GlslUMin) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.constant(false)) return result;
    }
    if (m.is_inner(inst[0], Op::GlslUMin) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(false)) return result;
    }
    break;
  case Op::SGreaterThan:
    // (SGreaterThan x x) => false
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(false)) return result;
    }
    // (SGreaterThan (GlslSMin x y) y) => false
    if (m.is_inner(inst[0], Op::GlslSMin) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.constant(false)) return result;
    }
    if (m.is_inner(inst[0], Op::GlslSMin) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(false)) return result;
    }
    break;
  case Op::ULessThanEqual:
    // (ULessThanEqual x x) => true
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(true)) return result;
    }
    // (ULessThanEqual 0 x) => true
    if (m.equals(inst[0], int64_t{0})) {
      if (const Id result = m.constant(true)) return result;
    }
    // (ULessThanEqual x -1) => true
    if (m.equals(inst[1], int64_t{-1})) {
      if (const Id result = m.constant(true)) return result;
    }
    // (ULessThanEqual (GlslUMin x y) y) => true
    if (m.is_inner(inst[0], Op::GlslUMin) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.constant(true)) return result;
    }
    if (m.is_inner(inst[0], Op::GlslUMin) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(true)) return result;
    }
    break;
  case Op::SLessThanEqual:
    // (SLessThanEqual x x) => true
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(true)) return result;
    }
    // (SLessThanEqual (GlslSMin x y) y) => true
    if (m.is_inner(inst[0], Op::GlslSMin) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.constant(true)) return result;
    }
    if (m.is_inner(inst[0], Op::GlslSMin) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(true)) return result;
    }
    break;
  case Op::UGreaterThanEqual:
    // (UGreaterThanEqual x x) => true
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(true)) return result;
    }
    // (UGreaterThanEqual -1 x) => true
    if (m.equals(inst[0], int64_t{-1})) {
      if (const Id result = m.constant(true)) return result;
    }
    // (UGreaterThanEqual x 0) => true
    if (m.equals(inst[1], int64_t{0})) {
      if (const Id result = m.constant(true)) return result;
    }
    // (UGreaterThanEqual (GlslUMax x y) y) => true
    if (m.is_inner(inst[0], Op::GlslUMax) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.constant(true)) return result;
    }
    if (m.is_inner(inst[0], Op::GlslUMax) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(true)) return result;
    }
    break;
  case Op::SGreaterThanEqual:
    // (SGreaterThanEqual x x) => true
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(true)) return result;
    }
    // (SGreaterThanEqual (GlslSMax x y) y) => true
    if (m.is_inner(inst[0], Op::GlslSMax) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.constant(true)) return result;
    }
    if (m.is_inner(inst[0], Op::GlslSMax) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(true)) return result;
    }
    break;
  case Op::LogicalAnd:
    // (LogicalAnd x true) => x
    if (m.equals(inst[1], true)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (LogicalAnd x false) => false
    if (m.equals(inst[1], false)) {
      if (const Id result = m.constant(false)) return result;
    }
    // (LogicalAnd x x) => x
    if (inst[1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (LogicalAnd x (LogicalNot x)) => false
    if (m.is_inner(inst[1], Op::LogicalNot) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.constant(false)) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalNot) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(false)) return result;
    }
    // (LogicalAnd (LogicalAnd x y) y) => (LogicalAnd x y)
    if (m.is_inner(inst[0], Op::LogicalAnd) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::LogicalAnd, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::LogicalAnd) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.emit(Op::LogicalAnd, {m[inst[1]][0], inst[0]})) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalAnd) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::LogicalAnd, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    if (m.is_inner(inst[1], Op::LogicalAnd) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::LogicalAnd, {m[inst[1]][1], inst[0]})) return result;
    }
    // (LogicalAnd (LogicalOr x y) y) => y
    if (m.is_inner(inst[0], Op::LogicalOr) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.as_result(m[inst[0]][1])) return result;
    }
    if (m.is_inner(inst[1], Op::LogicalOr) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalOr) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    if (m.is_inner(inst[1], Op::LogicalOr) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    break;
  case Op::LogicalOr:
    // (LogicalOr x true) => true
    if (m.equals(inst[1], true)) {
      if (const Id result = m.constant(true)) return result;
    }
    // (LogicalOr x false) => x
    if (m.equals(inst[1], false)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (LogicalOr x x) => x
    if (inst[1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (LogicalOr x (LogicalNot x)) => true
    if (m.is_inner(inst[1], Op::LogicalNot) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.constant(true)) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalNot) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.constant(true)) return result;
    }
    // (LogicalOr (LogicalOr x y) y) => (LogicalOr x y)
    if (m.is_inner(inst[0], Op::LogicalOr) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.emit(Op::LogicalOr, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::LogicalOr) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.emit(Op::LogicalOr, {m[inst[1]][0], inst[0]})) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalOr) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.emit(Op::LogicalOr, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    if (m.is_inner(inst[1], Op::LogicalOr) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::LogicalOr, {m[inst[1]][1], inst[0]})) return result;
    }
    // (LogicalOr (LogicalAnd x y) y) => y
    if (m.is_inner(inst[0], Op::LogicalAnd) && inst[1] == m[inst[0]][1]) {
      if (const Id result = m.as_result(m[inst[0]][1])) return result;
    }
    if (m.is_inner(inst[1], Op::LogicalAnd) && m[inst[1]][1] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalAnd) && inst[1] == m[inst[0]][0]) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    if (m.is_inner(inst[1], Op::LogicalAnd) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (LogicalOr x (LogicalAnd (LogicalNot x) y)) => (LogicalOr x y)
    if (m.is_inner(inst[1], Op::LogicalAnd) && m.is_inner(m[inst[1]][0], Op::LogicalNot) && m[m[inst[1]][0]][0] == inst[0]) {
      if (const Id result = m.emit(Op::LogicalOr, {inst[0], m[inst[1]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalAnd) && m.is_inner(m[inst[0]][0], Op::LogicalNot) && inst[1] == m[m[inst[0]][0]][0]) {
      if (const Id result = m.emit(Op::LogicalOr, {m[m[inst[0]][0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[1], Op::LogicalAnd) && m.is_inner(m[inst[1]][1], Op::LogicalNot) && m[m[inst[1]][1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::LogicalOr, {inst[0], m[inst[1]][0]})) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalAnd) && m.is_inner(m[inst[0]][1], Op::LogicalNot) && inst[1] == m[m[inst[0]][1]][0]) {
      if (const Id result = m.emit(Op::LogicalOr, {m[m[inst[0]][1]][0], m[inst[0]][0]})) return result;
    }
    break;
  case Op::LogicalEqual:
    // (LogicalEqual x true) => x
    if (m.equals(inst[1], true)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (LogicalEqual x false) => (LogicalNot x)
    if (m.equals(inst[1], false)) {
      if (const Id result = m.emit(Op::LogicalNot, {inst[0]})) return result;
    }
    // (LogicalEqual x x) => true
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(true)) return result;
    }
    break;
  case Op::LogicalNotEqual:
    // (LogicalNotEqual x false) => x
    if (m.equals(inst[1], false)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (LogicalNotEqual x true) => (LogicalNot x)
    if (m.equals(inst[1], true)) {
      if (const Id result = m.emit(Op::LogicalNot, {inst[0]})) return result;
    }
    // (LogicalNotEqual x x) => false
    if (inst[1] == inst[0]) {
      if (const Id result = m.constant(false)) return result;
    }
    break;
  case Op::LogicalNot:
    // (LogicalNot (LogicalNot x)) => x
    if (m.is_inner(inst[0], Op::LogicalNot)) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    // (LogicalNot (LogicalEqual x y)) => (LogicalNotEqual x y)
    if (m.is_inner(inst[0], Op::LogicalEqual)) {
      if (const Id result = m.emit(Op::LogicalNotEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalEqual)) {
      if (const Id result = m.emit(Op::LogicalNotEqual, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    // (LogicalNot (LogicalNotEqual x y)) => (LogicalEqual x y)
    if (m.is_inner(inst[0], Op::LogicalNotEqual)) {
      if (const Id result = m.emit(Op::LogicalEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::LogicalNotEqual)) {
      if (const Id result = m.emit(Op::LogicalEqual, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    // (LogicalNot (IEqual x y)) => (INotEqual x y)
    if (m.is_inner(inst[0], Op::IEqual)) {
      if (const Id result = m.emit(Op::INotEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::IEqual)) {
      if (const Id result = m.emit(Op::INotEqual, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    // (LogicalNot (INotEqual x y)) => (IEqual x y)
    if (m.is_inner(inst[0], Op::INotEqual)) {
      if (const Id result = m.emit(Op::IEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::INotEqual)) {
      if (const Id result = m.emit(Op::IEqual, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    // (LogicalNot (ULessThan x y)) => (UGreaterThanEqual x y)
    if (m.is_inner(inst[0], Op::ULessThan)) {
      if (const Id result = m.emit(Op::UGreaterThanEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    // (LogicalNot (SLessThan x y)) => (SGreaterThanEqual x y)
    if (m.is_inner(inst[0], Op::SLessThan)) {
      if (const Id result = m.emit(Op::SGreaterThanEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    // (LogicalNot (UGreaterThan x y)) => (ULessThanEqual x y)
    if (m.is_inner(inst[0], Op::UGreaterThan)) {
      if (const Id result = m.emit(Op::ULessThanEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    // (LogicalNot (SGreaterThan x y)) => (SLessThanEqual x y)
    if (m.is_inner(inst[0], Op::SGreaterThan)) {
      if (const Id result = m.emit(Op::SLessThanEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    // (LogicalNot (ULessThanEqual x y)) => (UGreaterThan x y)
    if (m.is_inner(inst[0], Op::ULessThanEqual)) {
      if (const Id result = m.emit(Op::UGreaterThan, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    // (LogicalNot (SLessThanEqual x y)) => (SGreaterThan x y)
    if (m.is_inner(inst[0], Op::SLessThanEqual)) {
      if (const Id result = m.emit(Op::SGreaterThan, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    // (LogicalNot (UGreaterThanEqual x y)) => (ULessThan x y)
    if (m.is_inner(inst[0], Op::UGreaterThanEqual)) {
      if (const Id result = m.emit(Op::ULessThan, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    // (LogicalNot (SGreaterThanEqual x y)) => (SLessThan x y)
    if (m.is_inner(inst[0], Op::SGreaterThanEqual)) {
      if (const Id result = m.emit(Op::SLessThan, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    // (LogicalNot (FOrdEqual x y)) => (FUnordNotEqual x y)
    if (m.is_inner(inst[0], Op::FOrdEqual)) {
      if (const Id result = m.emit(Op::FUnordNotEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::FOrdEqual)) {
      if (const Id result = m.emit(Op::FUnordNotEqual, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    // (LogicalNot (FUnordNotEqual x y)) => (FOrdEqual x y)
    if (m.is_inner(inst[0], Op::FUnordNotEqual)) {
      if (const Id result = m.emit(Op::FOrdEqual, {m[inst[0]][0], m[inst[0]][1]})) return result;
    }
    if (m.is_inner(inst[0], Op::FUnordNotEqual)) {
      if (const Id result = m.emit(Op::FOrdEqual, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    break;
  case Op::Select:
    // (Select true x y) => x
    if (m.equals(inst[0], true)) {
      if (const Id result = m.as_result(inst[1])) return result;
    }
    // (Select false x y) => y
    if (m.equals(inst[0], false)) {
      if (const Id result = m.as_result(inst[2])) return result;
    }
    // (Select c x x) => x
    if (inst[2] == inst[1]) {
      if (const Id result = m.as_result(inst[1])) return result;
    }
    // (Select c true false) => c
    if (m.equals(inst[1], true) && m.equals(inst[2], false)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (Select c false true) => (LogicalNot c)
    if (m.equals(inst[1], false) && m.equals(inst[2], true)) {
      if (const Id result = m.emit(Op::LogicalNot, {inst[0]})) return result;
    }
    // (Select c x false) => (LogicalAnd c x) if (not_poison x)
    if (m.equals(inst[2], false) && m.is_never_poison(inst[1])) {
      if (const Id result = m.emit(Op::LogicalAnd, {inst[0], inst[1]})) return result;
    }
    // (Select c x c) => (LogicalAnd c x) if (not_poison x)
    if (inst[2] == inst[0] && m.is_never_poison(inst[1])) {
      if (const Id result = m.emit(Op::LogicalAnd, {inst[0], inst[1]})) return result;
    }
    // (Select c true x) => (LogicalOr c x) if (not_poison x)
    if (m.equals(inst[1], true) && m.is_never_poison(inst[2])) {
      if (const Id result = m.emit(Op::LogicalOr, {inst[0], inst[2]})) return result;
    }
    // (Select c c x) => (LogicalOr c x) if (not_poison x)
    if (inst[1] == inst[0] && m.is_never_poison(inst[2])) {
      if (const Id result = m.emit(Op::LogicalOr, {inst[0], inst[2]})) return result;
    }
    // (Select (LogicalNot c) x y) => (Select c y x)
    if (m.is_inner(inst[0], Op::LogicalNot)) {
      if (const Id result = m.emit(Op::Select, {m[inst[0]][0], inst[2], inst[1]})) return result;
    }
    // (Select c (Select c x y) z) => (Select c x z)
    if (m.is_inner(inst[1], Op::Select) && m[inst[1]][0] == inst[0]) {
      if (const Id result = m.emit(Op::Select, {inst[0], m[inst[1]][1], inst[2]})) return result;
    }
    // (Select c x (Select c y z)) => (Select c x z)
    if (m.is_inner(inst[2], Op::Select) && m[inst[2]][0] == inst[0]) {
      if (const Id result = m.emit(Op::Select, {inst[0], inst[1], m[inst[2]][2]})) return result;
    }
    break;
  case Op::FAdd:
    // (FAdd x -0.0) => x if keep near
    if (m.equals(inst[1], -0.0) && m.permits(kNoFlush) && m.rounds_to_nearest()) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (FAdd x 0.0) => x if nsz keep
    if (m.equals(inst[1], 0.0) && m.permits(kNoSignedZero | kNoFlush)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (FAdd x (FNegate y)) => (FSub x y)
    if (m.is_inner(inst[1], Op::FNegate)) {
      if (const Id result = m.emit(Op::FSub, {inst[0], m[inst[1]][0]})) return result;
    }
    if (m.is_inner(inst[0], Op::FNegate)) {
      if (const Id result = m.emit(Op::FSub, {inst[1], m[inst[0]][0]})) return result;
    }
    break;
  case Op::FSub:
    // (FSub x 0.0) => x if keep near
    if (m.equals(inst[1], 0.0) && m.permits(kNoFlush) && m.rounds_to_nearest()) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (FSub 0.0 x) => (FNegate x) if nsz keep
    if (m.equals(inst[0], 0.0) && m.permits(kNoSignedZero | kNoFlush)) {
      if (const Id result = m.emit(Op::FNegate, {inst[1]})) return result;
    }
    // (FSub x x) => 0.0 if nnan ninf nsz
    if (inst[1] == inst[0] && m.permits(kNoNan | kNoInfinity | kNoSignedZero)) {
      if (const Id result = m.constant(0.0)) return result;
    }
    // (FSub x (FNegate y)) => (FAdd x y)
    if (m.is_inner(inst[1], Op::FNegate)) {
      if (const Id result = m.emit(Op::FAdd, {inst[0], m[inst[1]][0]})) return result;
    }
    // (FSub (FNegate x) #a) => (FSub (FNegate a) x)
    if (m.is_inner(inst[0], Op::FNegate) && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::FSub, {m.fold(Op::FNegate, {inst[1]}), m[inst[0]][0]})) return result;
    }
    break;
  case Op::FMul:
    // (FMul x 0.0) => 0.0 if nnan ninf nsz
    if (m.equals(inst[1], 0.0) && m.permits(kNoNan | kNoInfinity | kNoSignedZero)) {
      if (const Id result = m.constant(0.0)) return result;
    }
    // (FMul x 1.0) => x if keep
    if (m.equals(inst[1], 1.0) && m.permits(kNoFlush)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (FMul x -1.0) => (FNegate x) if keep
    if (m.equals(inst[1], -1.0) && m.permits(kNoFlush)) {
      if (const Id result = m.emit(Op::FNegate, {inst[0]})) return result;
    }
    // (FMul (FNegate x) #a) => (FMul x (FNegate a))
    if (m.is_inner(inst[0], Op::FNegate) && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::FMul, {m[inst[0]][0], m.fold(Op::FNegate, {inst[1]})})) return result;
    }
    // (FMul (FNegate x) (FNegate y)) => (FMul x y)
    if (m.is_inner(inst[0], Op::FNegate) && m.is_inner(inst[1], Op::FNegate)) {
      if (const Id result = m.emit(Op::FMul, {m[inst[0]][0], m[inst[1]][0]})) return result;
    }
    if (m.is_inner(inst[0], Op::FNegate) && m.is_inner(inst[1], Op::FNegate)) {
      if (const Id result = m.emit(Op::FMul, {m[inst[1]][0], m[inst[0]][0]})) return result;
    }
    break;
  case Op::FDiv:
    // (FDiv 0.0 x) => 0.0 if nnan ninf nsz
    if (m.equals(inst[0], 0.0) && m.permits(kNoNan | kNoInfinity | kNoSignedZero)) {
      if (const Id result = m.constant(0.0)) return result;
    }
    // (FDiv x 1.0) => x if keep
    if (m.equals(inst[1], 1.0) && m.permits(kNoFlush)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (FDiv (FNegate x) (FNegate y)) => (FDiv x y)
    if (m.is_inner(inst[0], Op::FNegate) && m.is_inner(inst[1], Op::FNegate)) {
      if (const Id result = m.emit(Op::FDiv, {m[inst[0]][0], m[inst[1]][0]})) return result;
    }
    // (FDiv (FNegate x) #a) => (FDiv x (FNegate a))
    if (m.is_inner(inst[0], Op::FNegate) && m[inst[1]].is_constant) {
      if (const Id result = m.emit(Op::FDiv, {m[inst[0]][0], m.fold(Op::FNegate, {inst[1]})})) return result;
    }
    break;
  case Op::FNegate:
    // (FNegate (FNegate x)) => x if keep
    if (m.is_inner(inst[0], Op::FNegate) && m.permits(kNoFlush)) {
      if (const Id result = m.as_result(m[inst[0]][0])) return result;
    }
    // (FNegate (FSub x y)) => (FSub y x) if nsz near
    if (m.is_inner(inst[0], Op::FSub) && m.permits(kNoSignedZero) && m.rounds_to_nearest()) {
      if (const Id result = m.emit(Op::FSub, {m[inst[0]][1], m[inst[0]][0]})) return result;
    }
    // (FNegate (FAdd x #a)) => (FSub (FNegate a) x) if nsz near
    if (m.is_inner(inst[0], Op::FAdd) && m[m[inst[0]][1]].is_constant && m.permits(kNoSignedZero) && m.rounds_to_nearest()) {
      if (const Id result = m.emit(Op::FSub, {m.fold(Op::FNegate, {m[inst[0]][1]}), m[inst[0]][0]})) return result;
    }
    // (FNegate (FMul x #a)) => (FMul x (FNegate a)) if near
    if (m.is_inner(inst[0], Op::FMul) && m[m[inst[0]][1]].is_constant && m.rounds_to_nearest()) {
      if (const Id result = m.emit(Op::FMul, {m[inst[0]][0], m.fold(Op::FNegate, {m[inst[0]][1]})})) return result;
    }
    // (FNegate (FDiv x #a)) => (FDiv x (FNegate a)) if near
    if (m.is_inner(inst[0], Op::FDiv) && m[m[inst[0]][1]].is_constant && m.rounds_to_nearest()) {
      if (const Id result = m.emit(Op::FDiv, {m[inst[0]][0], m.fold(Op::FNegate, {m[inst[0]][1]})})) return result;
    }
    // (FNegate (FDiv #a x)) => (FDiv (FNegate a) x) if near
    if (m.is_inner(inst[0], Op::FDiv) && m[m[inst[0]][0]].is_constant && m.rounds_to_nearest()) {
      if (const Id result = m.emit(Op::FDiv, {m.fold(Op::FNegate, {m[inst[0]][0]}), m[inst[0]][1]})) return result;
    }
    break;
  case Op::VectorTimesScalar:
    // (VectorTimesScalar x 1.0) => x if keep
    if (m.equals(inst[1], 1.0) && m.permits(kNoFlush)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (VectorTimesScalar x 0.0) => 0.0 if nnan ninf nsz
    if (m.equals(inst[1], 0.0) && m.permits(kNoNan | kNoInfinity | kNoSignedZero)) {
      if (const Id result = m.constant(0.0)) return result;
    }
    // (VectorTimesScalar 0.0 x) => 0.0 if nnan ninf nsz
    if (m.equals(inst[0], 0.0) && m.permits(kNoNan | kNoInfinity | kNoSignedZero)) {
      if (const Id result = m.constant(0.0)) return result;
    }
    break;
  case Op::GlslFMix:
    // (GlslFMix x y 0.0) => x if nnan ninf nsz keep
    if (m.equals(inst[2], 0.0) && m.permits(kNoNan | kNoInfinity | kNoSignedZero | kNoFlush)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    // (GlslFMix x y 1.0) => y if nnan ninf nsz keep
    if (m.equals(inst[2], 1.0) && m.permits(kNoNan | kNoInfinity | kNoSignedZero | kNoFlush)) {
      if (const Id result = m.as_result(inst[1])) return result;
    }
    break;
  case Op::GlslFma:
    // (GlslFma x 1.0 y) => (FAdd x y)
    if (m.equals(inst[1], 1.0)) {
      if (const Id result = m.emit(Op::FAdd, {inst[0], inst[2]})) return result;
    }
    // (GlslFma x y 0.0) => (FMul x y) if nsz
    if (m.equals(inst[2], 0.0) && m.permits(kNoSignedZero)) {
      if (const Id result = m.emit(Op::FMul, {inst[0], inst[1]})) return result;
    }
    break;
  case Op::GlslFAbs:
    // (GlslFAbs (FNegate x)) => (GlslFAbs x)
    if (m.is_inner(inst[0], Op::FNegate)) {
      if (const Id result = m.emit(Op::GlslFAbs, {m[inst[0]][0]})) return result;
    }
    // (GlslFAbs (GlslFAbs x)) => (GlslFAbs x)
    if (m.is_inner(inst[0], Op::GlslFAbs)) {
      if (const Id result = m.emit(Op::GlslFAbs, {m[inst[0]][0]})) return result;
    }
    break;
  case Op::GlslFMin:
    // (GlslFMin x x) => x if keep
    if (inst[1] == inst[0] && m.permits(kNoFlush)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    break;
  case Op::GlslFMax:
    // (GlslFMax x x) => x if keep
    if (inst[1] == inst[0] && m.permits(kNoFlush)) {
      if (const Id result = m.as_result(inst[0])) return result;
    }
    break;
  default: break;
}
