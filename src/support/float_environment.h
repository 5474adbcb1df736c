#pragma once

#include <cfenv>

// On Windows, the C library's default environment may leave SSE's register as it is.
#if defined(_WIN32) && (defined(__SSE2__) || defined(_M_X64) || defined(_M_IX86))
#include <xmmintrin.h>
#define WHITTLE_SETS_SSE_CONTROL
#endif

namespace whittle {

/// While it lives, this thread rounds to nearest, keeps denormals and traps on nothing. A library's
/// caller may have set otherwise, and gets its own settings and flags back.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
#ifdef WHITTLE_SETS_SSE_CONTROL
    _mm_setcsr(_MM_MASK_MASK);
#endif
  }
  ~DefaultFloatEnvironment() {
    std::fesetenv(&callers_);
#ifdef WHITTLE_SETS_SSE_CONTROL
    _mm_setcsr(callers_sse_control_);
#endif
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
  std::fenv_t callers_;
#ifdef WHITTLE_SETS_SSE_CONTROL
  unsigned callers_sse_control_ = _mm_getcsr();
#endif
};

}  // namespace whittle
