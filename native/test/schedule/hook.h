// Included before every source of the scheduled build: each atomic operation may lose the CPU.
#pragma once

void schedule_point(const char *file, int line);

#define BEFORE_ATOMIC(operation) (schedule_point(__FILE__, __LINE__), operation)
