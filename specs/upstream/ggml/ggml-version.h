// ggml's build generates this header.
#pragma once

#define GGML_VERSION "1.0.0"
#define GGML_COMMIT "unknown"
#define GGML_VERSION_MAJOR 1
#define GGML_VERSION_MINOR 0
#define GGML_VERSION_PATCH 0
