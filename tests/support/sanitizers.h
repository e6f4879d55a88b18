#ifndef TAGBUS_TESTS_SUPPORT_SANITIZERS_H_
#define TAGBUS_TESTS_SUPPORT_SANITIZERS_H_

namespace tagbus::test {

#if defined(__has_feature)
inline constexpr bool kIsSanitized =
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kIsSanitized = true;
#else
inline constexpr bool kIsSanitized = false;
#endif

}  // namespace tagbus::test

#endif  // TAGBUS_TESTS_SUPPORT_SANITIZERS_H_
