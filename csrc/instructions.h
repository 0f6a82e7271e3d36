// Which vector instructions this processor has. Wheels are built for any, so kernels are chosen at run time.
#pragma once

#include <string>
#include <vector>

#if defined(__GNUC__) && defined(__x86_64__)
#define TOXCLS_X86 1
#define TOXCLS_FOR_AVX2 __attribute__((target("avx2,fma")))
#define TOXCLS_FOR_AVX512 __attribute__((target("avx512f,avx512bw,avx512vl,avx512vnni,avx2,fma")))
#elif defined(__GNUC__) && defined(__aarch64__)
#define TOXCLS_NEON 1
#endif

// For a kernel's entry: the plain C++ that it calls is compiled again inside it, with its instructions.
#ifdef __GNUC__
#define TOXCLS_WHOLE __attribute__((flatten))
#define TOXCLS_APART __attribute__((noinline))  // but not this
#else
#define TOXCLS_WHOLE
#define TOXCLS_APART
#endif

namespace toxcls {

// The best comes first, and "plain" last.
inline std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
#ifdef TOXCLS_X86
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    names.push_back("avx512");
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) names.push_back("avx2");
#endif
#ifdef TOXCLS_NEON
  names.push_back("neon");
#endif
  names.push_back("plain");
  return names;
}

#ifdef TOXCLS_X86
template <auto Kernel, class Result, class... Arguments>
TOXCLS_FOR_AVX512 TOXCLS_WHOLE Result with_avx512(Arguments... arguments) {
  return Kernel(arguments...);
}

template <auto Kernel, class Result, class... Arguments>
TOXCLS_FOR_AVX2 TOXCLS_WHOLE Result with_avx2(Arguments... arguments) {
  return Kernel(arguments...);
}
#endif

// Plain C++, as the compiler vectorises it for this processor.
template <auto Kernel, class Result, class... Arguments>
Result (*widest())(Arguments...) {
#ifdef TOXCLS_X86
  const std::string best = instruction_sets()[0];
  if (best == "avx512") return with_avx512<Kernel, Result, Arguments...>;
  if (best == "avx2") return with_avx2<Kernel, Result, Arguments...>;
#endif
  return Kernel;
}

}  // namespace toxcls
