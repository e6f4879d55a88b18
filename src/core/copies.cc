#include "src/core/copies.h"

#if defined(_WIN32)

#include <windows.h>

#include <memory>
#include <string>

bool tagbus::internal::IsSecondCopy() {
  const std::string name =
      "Local\\tagbus-" + std::to_string(GetCurrentProcessId());
  HANDLE made = CreateMutexA(nullptr, FALSE, name.c_str());
  const bool existed = GetLastError() == ERROR_ALREADY_EXISTS;
  static const std::unique_ptr<void, decltype(&CloseHandle)> until_unloaded(
      made, &CloseHandle);
  return existed;
}

#elif defined(__ELF__)

#include <link.h>

#include <cstddef>
#include <span>
#include <string_view>

// Each copy leaves a note in the headers of the module that holds it.
asm(R"(
  .pushsection .note.tagbus, "a", %note
  .balign 4
  .long 12, 0, 1
  .asciz "tagbus-copy"
  .popsection
)");

bool tagbus::internal::IsSecondCopy() {
  const auto count = [](dl_phdr_info* module, std::size_t /*size*/,
                        void* copies) {
    for (const auto& segment :
         std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type != PT_NOTE) continue;
      const auto address = module->dlpi_addr + segment.p_vaddr;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number.
      const auto* notes = reinterpret_cast<const char*>(address);
      if (std::string_view(notes, segment.p_memsz).find("tagbus-copy") !=
          std::string_view::npos) {
        ++*static_cast<int*>(copies);
      }
    }
    return 0;
  };
  int copies = 0;
  dl_iterate_phdr(count, &copies);
  return copies > 1;
}

#else

bool tagbus::internal::IsSecondCopy() { return false; }

#endif
