#include "tagbus/reflect/function.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/description.h"

namespace tagbus {

using internal::Concat;

std::string Signature::ToString() const {
  std::string text = Concat(result.Name(), "(");
  std::string_view separator;
  for (const Parameter& parameter : parameters) {
    text +=
        Concat(separator, parameter.type.Name(),
               parameter.direction == Parameter::Direction::kInOut ? "&" : "");
    separator = ", ";
  }
  return text + ")";
}

bool operator==(const Signature& a, const Signature& b) {
  return a.result == b.result && std::ranges::equal(a.parameters, b.parameters);
}

namespace internal {

const FunctionDescription* FindFunction(const TypeDescription& type,
                                        const FunctionQuery& query,
                                        std::string& error) {
  const auto found =
      std::ranges::find(type.functions, query.name, &FunctionDescription::name);
  if (found == type.functions.end()) {
    error = Concat(type.type.Name(), " has no function \"", query.name, "\"");
  } else if (query.signature != nullptr ? found->signature == *query.signature
                                        : query.fits(found->signature)) {
    return &*found;
  } else {
    error = Concat(type.type.Name(), "::", query.name, " is not ",
                   query.signature != nullptr ? query.signature->ToString()
                                              : std::string(query.wanted));
  }
  error += type.functions.empty() ? "; it reflects no functions" : "; it has:";
  for (const FunctionDescription& function : type.functions) {
    error += Concat(&function == type.functions.data() ? " " : ", ",
                    function.name, " as ", function.signature.ToString());
  }
  return nullptr;
}

const FunctionDescription* FindFunction(const TypeDescription& type,
                                        const FunctionQuery& query) {
  std::string error;
  const FunctionDescription* function = FindFunction(type, query, error);
  if (function == nullptr) Report("cannot bind by name: ", error);
  return function;
}

}  // namespace internal
}  // namespace tagbus
