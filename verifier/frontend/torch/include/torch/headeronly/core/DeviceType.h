#pragma once

#include <guardproof/torch/stable.h>
