#include "src/lua/host.h"

#include <exception>
#include <memory>
#include <string>
#include <utility>

#include "src/lua/wait.h"

namespace tagbus::internal {

void LuaHost::Attach(std::shared_ptr<LuaScripts> scripts) {
  scripts_ = std::move(scripts);
  scripts_->AddHost();
  attached_ = true;
}

void LuaHost::Detach() {
  if (!attached_ || std::exchange(detaching_, true)) return;
  binders.clear();
  scripts_->RemoveHost(*this);
  CloseAbandonedWaits(*this);
  attached_ = false;
  // Those that are still running never return from their wait.
  for (const int wait : std::exchange(abandoned_waits, {}))
    Unreference(scripts_->State(), wait);
}

bool LuaHost::Visit::Run(void (*turn)(void*), void* context) {
  LuaScripts& scripts = host_.Scripts();
  lua_State* const main = scripts.State();
  // A longer chain would use up Lua's C stack.
  if (main == nullptr || scripts.shields_nested >= kMostNested) {
    turn(context);
    return true;
  }
#if defined(__cpp_exceptions)
  // Carried past Lua's frames.
  std::exception_ptr thrown;
  const auto run = [&] {
    try {
      turn(context);
    } catch (void*) {
      if (LuaThrows()) throw;
      thrown = std::current_exception();
    } catch (...) {
      thrown = std::current_exception();
    }
  };
#else
  const auto run = [&] { turn(context); };
#endif
  // An error goes to the last protected call on the thread that raised it.
  std::string error;
  bool whole = true;
  const auto run_on_main = [&] { whole = Protect(main, run, error); };
  const int outer = scripts.shields_nested++;
  if (caller_ == nullptr || caller_ == main) {
    run_on_main();
  } else if (!Protect(caller_, run_on_main, error)) {
    whole = false;
  }
  scripts.shields_nested = outer;
#if defined(__cpp_exceptions)
  if (thrown != nullptr) std::rethrow_exception(thrown);
#endif
  if (!whole) ReportLuaError("a Lua error left a C++ listener: ", error);
  return whole;
}

}  // namespace tagbus::internal
