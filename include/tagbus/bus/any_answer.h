// An answer whose type is known only at run time, for a script host or a
// network link.
//
// `bus.Request<AnyAnswer>` and `bus.Ask<AnyAnswer>` take whatever the responder
// gives. A responder that takes a `Reply<AnyAnswer>` hears requests for any
// type of answer, and sends one of `reply.WantedType()`.

#ifndef TAGBUS_BUS_ANY_ANSWER_H_
#define TAGBUS_BUS_ANY_ANSWER_H_

#include <memory>

#include "tagbus/core/internal/value_ops.h"
#include "tagbus/core/memory.h"
#include "tagbus/core/type_id.h"

namespace tagbus {

class AnyAnswer {
 public:
  // Moves `value` in. TypeDescription::value_ops has the `ops`.
  AnyAnswer(const internal::ValueOps& ops, void* value)
      : ops_(&ops),
        value_(internal::New<internal::ErasedValue>(
            ops, [&](void* memory) { ops.construct(memory, value); })) {}

  TypeId Type() const { return ops_->type; }
  void* Data() const { return value_->Data(); }
  const internal::ValueOps& Ops() const { return *ops_; }

 private:
  const internal::ValueOps* ops_;
  std::unique_ptr<internal::ErasedValue, internal::Deleter> value_;
};

TAGBUS_DECLARE_TYPE(AnyAnswer, "tagbus::AnyAnswer");

}  // namespace tagbus

#endif  // TAGBUS_BUS_ANY_ANSWER_H_
