// A page from a discussion can hold listings of several formats, and bare instructions between them.
#pragma once

#include "normalize/model/listing.h"

namespace jitgate {

// `listing` is what one format found in the text. Adds the methods in the text that it left over, and a Gap for what
// still looks like code after that.
void add_rest_of_page(Text text, Listing& listing);

}  // namespace jitgate
