/* Reads what a prediction needs to know about devices from the JSON report of a check. */
#ifndef CLGANTT_CHECK_DEVICE_FACTS_FILE_H
#define CLGANTT_CHECK_DEVICE_FACTS_FILE_H

#include "clgantt/analysis/replay/device_model.h"
#include "clgantt/base/error.h"

bool device_facts_read(const char *path, struct checked_devices *checked, struct error *error);

#endif
