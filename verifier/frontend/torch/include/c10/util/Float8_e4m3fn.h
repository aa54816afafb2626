#pragma once

#include <guardproof/torch/numbers.h>
