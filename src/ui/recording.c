#include "clgantt/ui/actions.h"

#include <time.h>
#include <unistd.h>

bool recording_start(struct monitor *monitor, const char *path, bool replace, struct error *error)
{
	monitor->recorder = recorder_open(path, replace, error);
	if (monitor->recorder)
		archive_listen(&monitor->archive, recorder_listener(monitor->recorder));
	return monitor->recorder;
}

bool recording_stop(struct monitor *monitor, struct error *error)
{
	struct recorder *recorder = monitor->recorder;

	for (unsigned i = 0; recorder && i < monitor->archive.note_count; i++)
		if (monitor->archive.caveats[i])
			recorder_note(recorder, monitor->archive.notes[i]);
	monitor->recorder = NULL;
	archive_listen(&monitor->archive, NULL);
	return !recorder || recorder_close(recorder, error);
}

static void name_a_new_file(char *path, size_t size)
{
	char stem[64];
	struct tm local;

	strftime(stem, sizeof(stem), "clgantt-%Y%m%d-%H%M%S",
		 localtime_r(&(time_t){time(NULL)}, &local));
	text_format(path, size, "%s.csv", stem);
	for (int number = 2; access(path, F_OK) == 0; number++)
		text_format(path, size, "%s-%d.csv", stem, number);
}

void recording_toggle(struct monitor *monitor, int unused)
{
	bool starting = !monitor->recorder;
	char path[PATH_SIZE];
	struct error error;

	if (starting)
		name_a_new_file(path, sizeof(path));
	else
		TEXT_SET(path, "%s", recorder_path(monitor->recorder));
	if (starting ? !recording_start(monitor, path, false, &error)
		     : !recording_stop(monitor, &error))
		monitor_alarm(monitor, &error);
	else
		monitor_notify(monitor,
			       starting ? "Recording to %s; r stops it."
					: "Recorded. To open it: clgantt view %s",
			       path);
}
