#pragma once

#include <guardproof/torch/scalar_type.h>
