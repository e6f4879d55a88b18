// Linkage and optimisation attributes, spelled for each compiler.

#ifndef TAGBUS_CORE_API_H_
#define TAGBUS_CORE_API_H_

#if !defined(_WIN32)
#define TAGBUS_API __attribute__((visibility("default")))
#define TAGBUS_PER_MODULE __attribute__((visibility("hidden")))
#else
#define TAGBUS_PER_MODULE
#if !defined(TAGBUS_SHARED)
#define TAGBUS_API
#elif defined(TAGBUS_BUILDING)
#define TAGBUS_API __declspec(dllexport)
#else
#define TAGBUS_API __declspec(dllimport)
#endif
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define TAGBUS_ALWAYS_INLINE __forceinline
#define TAGBUS_NOINLINE __declspec(noinline)
#define TAGBUS_INLINE_LAMBDA
#define TAGBUS_HOT_LOOP
#define TAGBUS_FUNCTION_SIGNATURE __FUNCSIG__
#else
#define TAGBUS_ALWAYS_INLINE __attribute__((always_inline)) inline
#define TAGBUS_INLINE_LAMBDA __attribute__((always_inline))
#define TAGBUS_NOINLINE __attribute__((noinline))
// Keeps a short function within one fetch block.
#define TAGBUS_HOT_LOOP __attribute__((aligned(64)))
#define TAGBUS_FUNCTION_SIGNATURE __PRETTY_FUNCTION__
#endif

// Runs a variable's initialiser before the ordinary ones of its whole module.
#if defined(__GNUC__) || defined(__clang__)
#define TAGBUS_INIT_FIRST __attribute__((init_priority(101)))
#else
#define TAGBUS_INIT_FIRST
#endif

#if defined(_MSC_VER)
#define TAGBUS_NO_UNIQUE_ADDRESS [[msvc::no_unique_address]]
#else
#define TAGBUS_NO_UNIQUE_ADDRESS [[no_unique_address]]
#endif

#endif  // TAGBUS_CORE_API_H_
