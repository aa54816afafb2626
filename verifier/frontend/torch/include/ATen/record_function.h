#pragma once

#include <guardproof/torch/basics.h>
