#include "src/inspector/value_form.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "src/inspector/widgets.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/fill.h"
#include "tagbus/tags/tag.h"

namespace tagbus::internal {
namespace {

// Every input is drawn whatever is wrong with those above it, so a problem is
// noted and the walk goes on.
class Form : public Source {
 public:
  Form(const TypeDescription& type, FormText& text)
      : type_(&type), text_(text) {}

  std::string Finish(bool filled) && {
    Check(filled);
    return std::move(first_problem_);
  }

  std::optional<bool> Takes(const TypeDescription& type, void* value) {
    if (type.type != TypeId::Of<Tag>()) return std::nullopt;
    return Input([&](const std::string& typed) {
      return (*static_cast<Tag*>(value) = Tag::Find(typed)).IsValid();
    });
  }

  bool Bool(bool& value) {
    const Row row(*this);
    if (!row.text.empty()) value = row.text == "true";
    if (ImGui::Checkbox("##value", &value)) row.text = value ? "true" : "false";
    return true;
  }
  bool Signed(std::int64_t& value) { return Integer(value); }
  bool Unsigned(std::uint64_t& value) { return Integer(value); }
  bool Double(double& value) {
    return Input([&](const std::string& typed) {
      return absl::SimpleAtod(typed, &value);
    });
  }
  bool String(std::string& value) {
    return Input([&](const std::string& typed) {
      value = typed;
      return true;
    });
  }

  bool Refer(Reference& value) {
    if (!value.type.IsVoid()) {
      const Row row(*this);
      DimText("an object cannot be chosen here");
      return true;
    }
    return Input([&](const std::string& typed) {
      value = {};
      return absl::SimpleAtoi(typed, &value.id.emplace());
    });
  }

  bool Enum(const TypeDescription& type, std::string_view& name) {
    if (type.enumerators.empty()) return true;
    std::vector<std::string_view> names;
    names.reserve(type.enumerators.size());
    for (const Enumerator& enumerator : type.enumerators)
      names.push_back(enumerator.name);
    const Row row(*this);
    if (row.text.empty()) row.text = name;
    Choose("##value", names, row.text);
    name = row.text;
    return true;
  }

  template <class FillField>
  bool Struct(const TypeDescription& type, FillField fill) {
    for (const FieldDescription& field : type.fields) {
      Enter(Concat(path_.empty() ? "" : ".", field.name), field.type(),
            [&] { return fill(field); });
    }
    return true;
  }

  template <class Reset, class FillElement>
  bool List(const TypeDescription& type, std::size_t size, Reset reset,
            FillElement fill) {
    if (type.ops.reset != nullptr) {
      const std::size_t chosen = Count(size).value_or(size);
      if (std::exchange(size, chosen) != chosen) reset(size);
    }
    for (std::size_t i = 0; i < size; ++i)
      Enter(Concat("[", i, "]"), type.Part(), [&] { return fill(i); });
    return true;
  }

  template <class Clear, class Add>
  bool Map(const TypeDescription& type, Clear clear, Add add) {
    const std::optional<std::size_t> size = Count(0);
    if (size.has_value()) clear();
    const std::string map = path_;
    for (std::size_t i = 0; i < size.value_or(0); ++i) {
      Enter(Concat("[", i, "].key"), type.Part(0), [&] {
        return add([&] {
          path_ = Concat(map, "[", i, "].value");
          type_ = &type.Part(1);
        });
      });
    }
    return true;
  }

  template <class FillChoice>
  bool Optional(const TypeDescription& type, std::size_t present,
                FillChoice fill) {
    bool has_value = present != 0;
    Bool(has_value);
    Enter(".value", type.Part(), [&] { return fill(has_value ? 1 : 0); });
    return true;
  }

  template <class FillChoice>
  bool Variant(const TypeDescription& type, std::size_t index,
               FillChoice fill) {
    std::vector<std::string> names;
    names.reserve(type.parts.size());
    for (std::size_t i = 0; i < type.parts.size(); ++i)
      names.push_back(Concat(i, ": ", type.Part(i).type.Name()));
    {
      const Row row(*this);
      if (row.text.empty()) row.text = names[index];
      Choose("##value", names, row.text);
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == row.text) index = i;
      }
    }
    Enter(Concat(".", index), type.Part(index), [&] { return fill(index); });
    return true;
  }

 private:
  // The label of the present part, before its input.
  struct Row {
    explicit Row(Form& form) : text(form.text_[form.path_]) {
      ImGui::PushID(form.path_.c_str());
      Label(form.Name());
    }
    Row(const Row&) = delete;
    Row& operator=(const Row&) = delete;
    ~Row() { ImGui::PopID(); }

    std::string& text;
  };

  std::string_view Name() const {
    return path_.empty() ? std::string_view("value") : path_;
  }

  // Fill has put the last step in front of the cause; this has the whole path.
  void Check(bool filled) {
    if (filled || !first_problem_.empty()) return;
    first_problem_ = Concat(Name(), Problem().substr(Problem().find(':')));
  }

  template <class FillPart>
  void Enter(std::string_view step, const TypeDescription& type,
             FillPart fill) {
    std::string outer = std::exchange(path_, Concat(path_, step));
    type_ = &type;
    Check(fill());
    path_ = std::move(outer);
  }

  template <class Parse>
  bool Input(Parse parse) {
    const Row row(*this);
    const std::string_view type = type_->type.Name();
    TextInput("##value", std::string(type).c_str(), row.text);
    return row.text.empty() || parse(row.text) ||
           Fail(Concat(Quoted(row.text), " is not a valid ", type));
  }

  template <class T>
  bool Integer(T& value) {
    return Input([&](const std::string& typed) {
      return absl::SimpleAtoi(typed, &value);
    });
  }

  // How many parts the user wants, once a button has been pressed.
  std::optional<std::size_t> Count(std::size_t size) {
    const Row row(*this);
    if (std::size_t kept = 0; absl::SimpleAtoi(row.text, &kept)) size = kept;
    if (ImGui::Button("Add")) row.text = std::to_string(++size);
    ImGui::SameLine();
    if (ImGui::Button("Remove") && size > 0) row.text = std::to_string(--size);
    return row.text.empty() ? std::nullopt : std::optional(size);
  }

  const TypeDescription* type_;  // Of the part at `path_`.
  FormText& text_;
  std::string path_;
  std::string first_problem_;
};

}  // namespace

std::string EditValue(const TypeDescription& type, void* value,
                      FormText& text) {
  Form form(type, text);
  const bool filled = Fill(type, value, form);
  return std::move(form).Finish(filled);
}

}  // namespace tagbus::internal
