/* The scenes of the guided tour: what each runs, and what it says about what it measured. */
#ifndef CLGANTT_UI_SCENES_H
#define CLGANTT_UI_SCENES_H

#include "clgantt/ui/monitor.h"

enum { SCENE_COUNT = 8, TAKES_MAX = 2 };

/* How a scene chooses its work-groups. */
enum scene_groups { GROUPS_ONE, GROUPS_RISING, GROUPS_FILLING };

/* What a scene has measured so far. */
struct footage {
	struct snapshot takes[TAKES_MAX];
	char ladder[256];  /* the speed-up at each count of work-groups */
	char refusal[256]; /* why the device would not run it */
	bool complete;
};

struct scene {
	const char *title;
	const char *setup; /* said while it is being measured */
	struct take {
		const char *label;    /* NULL where there is no second take */
		const char *settings; /* key=value, with spaces between */
	} takes[TAKES_MAX];
	enum scene_groups groups;
	void (*caption)(const struct footage *footage, char *text, size_t size);
};

extern const struct scene scenes[SCENE_COUNT];

static inline unsigned scene_last_take(const struct scene *scene)
{
	return scene->takes[1].label != NULL;
}

#endif
