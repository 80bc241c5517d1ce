/* The parts of a Gantt chart, drawn from a raster. An area's columns are the raster's. */
#ifndef CLGANTT_CHART_GANTT_H
#define CLGANTT_CHART_GANTT_H

#include "clgantt/analysis/figures/figures.h"
#include "clgantt/base/units.h"
#include "clgantt/chart/canvas.h"
#include "clgantt/chart/raster.h"

/* Beside the bars: a lane's label on the left, and on the right its figures where there is room. */
enum { GANTT_LABEL_WIDTH = 9, GANTT_FIGURES_WIDTH = 18 };

enum colouring { COLOUR_BY_KERNEL, COLOUR_BY_STREAM };

struct gantt {
	const struct history *history; /* for the names, and the blocker */
	const struct raster *raster;
	uint64_t selected; /* a command's index, plus 1; 0 for none */
	bool packed;       /* rows touch, with no blank one between */
	uint64_t blocker;  /* what the selected command waited for: its index, plus 1; 0 for none */
	/* By kernel, a bar's name comes before its enqueue number; by stream, after it. */
	enum colouring colouring;
	/* For each name, the number of its colour; NULL if the history decides. */
	const uint16_t *colours;
};

/* gantt_colours.c */

unsigned gantt_kernel_role(const struct history *history, uint16_t name);
/*
 * Colours for a struct gantt, with which a name looks as it does in another device's history.
 * Names that the model lacks come after its own. The caller frees them.
 */
uint16_t *gantt_colours_like(const struct history *history, const struct history *model);
unsigned gantt_stream_role(unsigned stream);
unsigned gantt_command_role(const struct history *history, const struct command *command,
			    enum colouring colouring);

/* gantt_bars.c */

/* What each glyph stands for. */
struct legend_entry {
	const char *sample;
	enum role role;
	const char *meaning;
};

extern const struct legend_entry gantt_legend[];
extern const size_t gantt_legend_count;

/* A long number keeps only as many of its last digits as tell the raster's bars apart. */
struct label gantt_number_label(const struct raster *raster, uint32_t number);

/* Fills the area's height with one row of the raster. */
void gantt_row(struct area area, const struct gantt *gantt, int row);

/* gantt_labels.c */

struct label gantt_queue_name(unsigned queue);
/* Its queue's name and, unless that is in order, its kind. */
struct label gantt_queue_title(const struct raster_row *row);
/* What fits GANTT_LABEL_WIDTH. */
struct label gantt_row_label(const struct raster_row *row);

/* Where the raster's rows are in an area. */
struct gantt_rows {
	int first, count;
	int pitch, bar_height;
};

/* Labels the rows. A queue's kind stands beside its name, or else on the lines under that. */
void gantt_labels(struct area area, const struct raster *raster, struct gantt_rows rows,
		  unsigned look);

/* gantt_ruler.c */

/* A time in the unit that suits `longest_ns`, with the digits that `step_ns` needs. */
struct label gantt_clock(int64_t time_ns, int64_t step_ns, int64_t longest_ns);
/* Marks round times since `origin_ns`. */
void gantt_ruler_from(struct area area, struct scale scale, int64_t origin_ns);
/* The same, from the window's left edge. */
void gantt_ruler(struct area area, struct scale scale);

/* gantt_graphs.c */

/* One column of a bar graph, filled to a share of the area's height. */
void gantt_column(struct area area, int x, double share, unsigned look);

/* A bar from the left, filled to a share of the area's width. */
void gantt_meter(struct area area, double share, unsigned look);

/* Graphs the kernels running at once, and returns the number that its top stands for. */
int gantt_at_once(struct area area, const struct raster *raster);
/* The same of several rasters of one scale together. */
int gantt_at_once_of(struct area area, const struct raster *const *rasters, unsigned count);

/* Says what that number is, in the margin. */
void gantt_at_once_scale(struct area margin, int top);

/* gantt_margin.c */

/* Puts "~" before a figure of the device's time, if some commands were left untimed. */
struct label gantt_estimate(const struct figures *figures, struct label value);

/* The two columns of the margin. */
void gantt_figures(struct area margin, unsigned look, const char *busy, const char *second);
void gantt_figure_headings(struct area margin);
/* In the first row of a queue's kernels, and in that of its transfers: their busy share and gap. */
void gantt_row_figures(struct area margin, const struct raster_row *row,
		       const struct figures *figures);

#endif
