// Bindings by name, saved and loaded.

#include <tagbus/tagbus.h>

#include <iostream>
#include <string>

struct Lamp : tagbus::Object {
  void Switch(bool on) { lit = on; }
  bool IsLit() const { return lit; }
  bool lit = false;
};
TAGBUS_REFLECT(Lamp, "example.Lamp", &Lamp::Switch, &Lamp::IsLit);

int main() {
  Lamp lamp;
  tagbus::ObjectNames names;
  names.Add("hall lamp", &lamp);

  tagbus::DynamicMulticastDelegate<void(bool)> in_editor;
  std::cout << in_editor.AddDynamic(&lamp, "Swich").status().message() << '\n';
  if (!in_editor.AddDynamic(&lamp, "Switch").ok()) return 1;
  const std::string saved = in_editor.Save(names).value();
  std::cout << saved;

  tagbus::DynamicMulticastDelegate<void(bool)> in_game;
  std::cout << in_game.Load(saved, names)->restored << " restored\n";
  in_game.Broadcast(true);

  tagbus::DynamicDelegate<bool()> is_lit;
  if (!is_lit.BindDynamic(&lamp, "IsLit").ok()) return 1;
  std::cout << (is_lit.Execute() ? "lit\n" : "dark\n");
}
