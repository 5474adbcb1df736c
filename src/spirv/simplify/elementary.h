#pragma once

// The elementary functions, computed by whittle itself: each C library rounds its own differently,
// and a shader must fold to the same bytes everywhere. They use only operations whose results
// IEEE 754 fixes, such as addition, division and scaling by a power of two.
//
// GLSL.std.450 has all but `sqrt` for 16 and 32 bits only. Their relative error is below 2^-40,
// which is far less than the rounding to such a float. Arguments are finite. The result is NaN
// or infinite where the function has no value.

namespace whittle::spirv::elementary {

/// Correctly rounded.
double sqrt(double x);

/// These three give NaN beyond 2^20, where no device is accurate either.
double sin(double x);
double cos(double x);
double tan(double x);

double asin(double x);
double acos(double x);
double atan(double x);
double atan2(double y, double x);

double sinh(double x);
double cosh(double x);
double tanh(double x);
double asinh(double x);
double acosh(double x);
double atanh(double x);

double exp(double x);
double exp2(double x);
double log(double x);
double log2(double x);
/// NaN for a negative base, even -0, and for zero to a power that is not positive.
double pow(double base, double power);

/// Whether the product needs no more digits than a double has.
bool is_product_exact(double a, double b);

}  // namespace whittle::spirv::elementary
