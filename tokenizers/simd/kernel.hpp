#pragma once

#include "tokenizers/kernels/kernel.hpp"
