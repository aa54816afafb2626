// The prelude for sources that use containers or streams, which are slow to parse.
#pragma once

#include <guardproof/prelude.h>

#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>
