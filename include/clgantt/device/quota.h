/* When a workload is to stop enqueueing. */
#ifndef CLGANTT_DEVICE_QUOTA_H
#define CLGANTT_DEVICE_QUOTA_H

#include "clgantt/base/common.h"

/* 0 is no limit. */
struct quota {
	int64_t time_ns, kernels;
};

#endif
