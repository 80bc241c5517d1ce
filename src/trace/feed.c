#include "clgantt/trace/feed.h"

void feed_init(struct feed *feed)
{
	ring_init(&feed->segments, sizeof(struct segment), 64);
	/* A quarter of a second at the highest launch rates. */
	ring_init(&feed->commands, sizeof(struct command), 1 << 16);
	ring_init(&feed->unit_spans, sizeof(struct unit_span), 1 << 17);
	ring_init(&feed->healths, sizeof(struct health), 256);
}

void feed_free(struct feed *feed)
{
	ring_free(&feed->segments);
	ring_free(&feed->commands);
	ring_free(&feed->unit_spans);
	ring_free(&feed->healths);
}
