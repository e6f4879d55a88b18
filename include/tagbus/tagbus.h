// Everything from core to bus. Each header below also stands alone, and
// bus/message_bus.h compiles much faster than all of them.

#ifndef TAGBUS_TAGBUS_H_
#define TAGBUS_TAGBUS_H_

// IWYU pragma: begin_exports
#include "tagbus/bus/game_instance.h"
#include "tagbus/bus/message_bus.h"
#include "tagbus/bus/request.h"
#include "tagbus/bus/stream.h"
#include "tagbus/bus/tag_count_container.h"
#include "tagbus/bus/task.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/core/lifetime.h"
#include "tagbus/core/memory.h"
#include "tagbus/core/owner.h"
#include "tagbus/core/type_id.h"
#include "tagbus/core/weak_ptr.h"
#include "tagbus/delegates/delegate.h"
#include "tagbus/delegates/delegate_registry.h"
#include "tagbus/delegates/dynamic_delegate.h"
#include "tagbus/delegates/event.h"
#include "tagbus/delegates/multicast_delegate.h"
#include "tagbus/delegates/sparse_delegate.h"
#include "tagbus/reflect/reflect.h"
#include "tagbus/reflect/type_catalog.h"
#include "tagbus/tags/channel_type.h"
#include "tagbus/tags/tag.h"
#include "tagbus/tags/tag_constant.h"
#include "tagbus/tags/tag_container.h"
#include "tagbus/tags/tag_query.h"
#include "tagbus/tags/tag_registry.h"
// IWYU pragma: end_exports

#endif  // TAGBUS_TAGBUS_H_
