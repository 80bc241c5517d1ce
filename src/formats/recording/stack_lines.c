/* Writes and reads a recording's call stacks and their frames. */
#include "clgantt/formats/recording/program_lines.h"

#include "clgantt/formats/recording/line_words.h"

void stack_lines_write_new(const struct call_stacks *stacks, struct written_stacks *written,
			   FILE *stream)
{
	while (written->frame_count < stacks->frame_count) {
		fprintf(stream, "# frame=%zu", written->frame_count + 1);
		write_frame(&stacks->frames[written->frame_count++], stream);
		fputc('\n', stream);
	}
	while (written->count < stacks->count) {
		const struct call_stack *stack = &stacks->each[written->count++];

		fprintf(stream, "# stack=%zu", written->count);
		for (unsigned i = 0; i < stack->depth; i++)
			fprintf(stream, " %u", stack->frames[i]);
		fputc('\n', stream);
	}
}

static void note_number(struct id_map *numbers, int64_t in_file, uint16_t in_trace)
{
	numbers->value_size = sizeof(in_trace);
	*(uint16_t *)id_map_add(numbers, (uint64_t)in_file) = in_trace;
}

static bool read_frame(char *rest, struct loaded_program *program, struct error *error)
{
	struct frame frame = {.line = 0};
	int64_t number = 0;

	if (!next_count(&rest, CALL_FRAMES_MAX, &number, error) ||
	    !next_frame(&rest, &frame, error))
		return false;
	note_number(&program->frames, number,
		    call_stacks_add_frame(&program->trace->stacks, &frame));
	return true;
}

static bool read_stack(char *rest, struct loaded_program *program, struct error *error)
{
	struct call_stack stack = {0};
	int64_t number = 0;

	if (!next_count(&rest, CALL_STACKS_MAX, &number, error))
		return false;
	while (rest && stack.depth < CALL_STACK_DEPTH_MAX) {
		int64_t frame = 0;

		if (!next_count(&rest, CALL_FRAMES_MAX, &frame, error))
			return false;

		const uint16_t *known = id_map_find(&program->frames, (uint64_t)frame);

		stack.frames[stack.depth++] = known ? *known : 0;
	}
	note_number(&program->stacks, number,
		    call_stacks_add_numbered(&program->trace->stacks, &stack));
	return true;
}

bool stack_lines_read(const char *key, char *value, struct loaded_program *program,
		      struct error *error)
{
	static const struct line_reader readers[] = {
		{"frame", read_frame}, {"stack", read_stack}, {NULL}};

	return line_read_by_key(readers, key, value, program, error);
}

uint16_t stack_lines_number(const struct loaded_program *program, uint64_t number)
{
	const uint16_t *known = number ? id_map_find(&program->stacks, number) : NULL;

	return known ? *known : 0;
}
