// A worker reports through a Sender while this thread sleeps.

#include <tagbus/tagbus.h>

#include <iostream>
#include <thread>

TAGBUS_DEFINE_TAG(kProgress, "Loading.Progress");

int main() {
  tagbus::MessageBus bus;
  bus.RegisterListener(kProgress,
                       [](int percent) { std::cout << percent << "%\n"; });
  std::thread worker([sender = bus.MakeSender()] {
    for (const int percent : {50, 100}) sender.QueueMessage(kProgress, percent);
    sender.StopWaiting();
  });
  while (bus.WaitForMessages()) bus.Flush();
  worker.join();
}
