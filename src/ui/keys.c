/* Binds keys to actions, and sends each input to its handler. */
#include "clgantt/ui/keys.h"

enum { PAGE_STEP = 10 };

const struct action actions[ACTION_COUNT] = {
	[ACTION_NEXT_SCENE] = {"Space, Right, n",
			       "next scene",
			       IN_DEMO,
			       NULL,
			       {{' ', 1}, {INPUT_RIGHT, 1}, {'n', 1}, {INPUT_ENTER, 1}},
			       "Next",
			       1},
	[ACTION_PREVIOUS_SCENE] = {"Left, b",
				   "previous scene",
				   IN_DEMO,
				   NULL,
				   {{INPUT_LEFT, -1}, {'b', -1}, {INPUT_BACKSPACE, -1}},
				   "Back",
				   2},
	[ACTION_REPEAT_SCENE] =
		{"r", "measure and show this scene again", IN_DEMO, NULL, {{'r'}}, "Repeat", 3},
	[ACTION_AUTOMATIC] =
		{"a", "advance by itself, or only by key", IN_DEMO, NULL, {{'a'}}, "Auto", 3},
	[ACTION_OTHER_DEVICE] = {"D",
				 "repeat this scene on another driver's device",
				 IN_DEMO,
				 NULL,
				 {{'D'}},
				 "Device",
				 4},
	[ACTION_MODE] = {"m", "next queue mode", IN_LIVE, handle_setting, {{'m'}}, "Mode", 1},
	[ACTION_PICK_MODE] = {"1/2/3",
			      "in-order, out-of-order, multi-queue",
			      IN_LIVE,
			      handle_setting,
			      {{'1', MODE_IN_ORDER},
			       {'2', MODE_OUT_OF_ORDER},
			       {'3', MODE_MULTI_QUEUE}}},
	[ACTION_TRY_MODES] = {"M",
			      "try each mode in turn, in the Modes view",
			      IN_LIVE | IN_WATCH,
			      handle_try_modes,
			      {{'M'}},
			      "Compare",
			      5},
	[ACTION_GROUPS] = {"+/-",
			   "double or halve the work-groups",
			   IN_LIVE,
			   handle_setting,
			   {{'+', 1}, {'-', -1}, {'=', 1}, {'_', -1}},
			   "Groups",
			   1},
	[ACTION_QUEUES] = {"]/[",
			   "one queue more or fewer",
			   IN_LIVE,
			   handle_setting,
			   {{']', 1}, {'[', -1}},
			   "Queues",
			   2},
	[ACTION_MIX] = {"x", "next mix", IN_LIVE, handle_setting, {{'x'}}, "Mix", 3},
	[ACTION_FLUSH] = {"f",
			  "flush every 1, 4, 16 or 64 commands",
			  IN_LIVE,
			  handle_setting,
			  {{'f'}},
			  "Flush",
			  5},
	[ACTION_SYNC] = {"b", "next sync pattern", IN_LIVE, handle_setting, {{'b'}}, "Sync", 6},
	[ACTION_PROFILING] =
		{"p", "profiling on or off", IN_LIVE, handle_setting, {{'p'}}, "Profiling", 7},
	[ACTION_DEVICE] = {"D", "next device", IN_LIVE, handle_setting, {{'D'}}, "Device", 9},
	[ACTION_SETTINGS] = {"S, F2",
			     "the menu of all settings",
			     IN_LIVE,
			     handle_menu,
			     {{'S'}, {INPUT_F2}},
			     "Settings",
			     2},
	[ACTION_MENU_ROW] = {"Up/Down",
			     "choose a setting",
			     IN_MENU,
			     handle_menu,
			     {{INPUT_UP, -1},
			      {INPUT_DOWN, 1},
			      {INPUT_PAGE_UP, -PAGE_STEP},
			      {INPUT_PAGE_DOWN, PAGE_STEP}},
			     "Choose",
			     3},
	[ACTION_MENU_STEP] = {"-/+, Left/Right",
			      "its previous or next value",
			      IN_MENU,
			      handle_menu,
			      {{'-', -1}, {'+', 1}, {INPUT_LEFT, -1}, {INPUT_RIGHT, 1}, {' ', 1}},
			      "Change",
			      2},
	[ACTION_MENU_ENTER] = {"Enter",
			       "type any value, then apply it; a digit begins one too",
			       IN_MENU,
			       handle_menu,
			       {{INPUT_ENTER}},
			       "Type",
			       1},
	[ACTION_MENU_SAVE] = {"s",
			      "save the settings as your defaults",
			      IN_MENU,
			      handle_menu,
			      {{'s'}},
			      "Save as defaults",
			      1},
	[ACTION_MENU_CLOSE] = {"Esc, S, F2",
			       "stop typing, or close the menu",
			       IN_MENU,
			       handle_menu,
			       {{INPUT_ESCAPE}, {'S'}, {INPUT_F2}},
			       "Close",
			       0},
	[ACTION_SEARCH] =
		{"/", "search for a kernel by name", IN_FILE, handle_search, {{'/'}}, "Search", 2},
	[ACTION_MATCH] = {"n/N",
			  "next or previous match, or command of a table's row",
			  IN_FILE | IN_WATCH,
			  handle_match,
			  {{'n', 1}, {'N', -1}},
			  "Match",
			  7},
	[ACTION_GAP] = {"g/G",
			"next or previous long gap",
			IN_FILE,
			handle_gap,
			{{'g', 1}, {'G', -1}},
			"Gap",
			2},
	[ACTION_ITERATION] = {"i/I",
			      "next or previous iteration of the loop",
			      IN_FILE,
			      handle_iteration,
			      {{'i', 1}, {'I', -1}},
			      "Iteration",
			      2},
	[ACTION_SLOWEST] =
		{"S", "the slowest iteration", IN_FILE, handle_iteration, {{'S'}}, "Slowest", 5},
	[ACTION_WHOLE] =
		{"Home", "show the whole segment", IN_FILE, handle_whole, {{INPUT_HOME}}, "All", 4},
	[ACTION_SEGMENT] =
		{"]/[", "next or previous segment", IN_FILE, handle_segment, {{']', 1}, {'[', -1}}},
	[ACTION_TRACED_DEVICE] = {"D",
				  "one device, the next, or all together",
				  IN_FILE | IN_WATCH,
				  handle_device,
				  {{'D'}}},
	[ACTION_PROGRAM_MODE] = {"m",
				 "run the program as written, in-order or multi-queue",
				 IN_WATCH,
				 handle_program_mode,
				 {{'m'}},
				 "Mode",
				 5},
	[ACTION_RECORD] = {"r",
			   "start or stop recording, to a new file",
			   RUNNING,
			   handle_record,
			   {{'r'}},
			   "Record",
			   8},
	[ACTION_ZOOM] = {"w/s, wheel",
			 "zoom in or out",
			 ANYWHERE,
			 handle_zoom,
			 {{'w', -1}, {'s', 1}},
			 "Zoom",
			 6},
	[ACTION_FIT] = {"0", "let the zoom fit the kernels again", ANYWHERE, handle_fit, {{'0'}}},
	[ACTION_PAN] = {"a/d, Left/Right",
			"pan",
			BROWSING,
			handle_pan,
			{{'a', -1}, {'d', 1}, {INPUT_LEFT, -1}, {INPUT_RIGHT, 1}},
			"Pan",
			9},
	[ACTION_FREEZE] =
		{"Space", "freeze, or go on", RUNNING, handle_freeze, {{' '}}, "Freeze", 4},
	[ACTION_LIVE] = {"End", "back to live", RUNNING, handle_live, {{INPUT_END}}},
	[ACTION_LANE] = {"Up/Down, PgUp/PgDn",
			 "choose a lane, or scroll",
			 ANYWHERE,
			 NULL,
			 {{INPUT_UP, -1},
			  {INPUT_DOWN, 1},
			  {INPUT_PAGE_UP, -PAGE_STEP},
			  {INPUT_PAGE_DOWN, PAGE_STEP}}},
	[ACTION_COMMAND] = {",/.",
			    "select the previous or next command; so does a click",
			    BROWSING,
			    handle_command,
			    {{',', -1}, {'.', 1}}},
	[ACTION_DETAILS] = {"Enter",
			    "details of the selected command; in a table, go to it",
			    BROWSING,
			    handle_details,
			    {{INPUT_ENTER}},
			    "Details",
			    8},
	[ACTION_BLOCKER] = {"B",
			    "go to what the selected command waited for",
			    BROWSING,
			    handle_blocker,
			    {{'B'}}},
	[ACTION_SORT] = {"o/O",
			 "sort a table by its next or previous column",
			 IN_FILE | IN_WATCH,
			 handle_sort,
			 {{'o', 1}, {'O', -1}}},
	[ACTION_PREDICTION] = {"p",
			       "show or hide the chart predicted with the findings cured",
			       IN_FILE | IN_WATCH,
			       handle_prediction,
			       {{'p'}},
			       "Predict",
			       3},
	[ACTION_VIEW] = {"Tab",
			 "next view",
			 BROWSING,
			 handle_view,
			 {{INPUT_TAB, 1}, {INPUT_BACK_TAB, -1}},
			 "View",
			 3},
	[ACTION_COLOURING] = {"c",
			      "colour the bars by kernel or by stream",
			      BROWSING,
			      handle_colouring,
			      {{'c'}},
			      "Colour",
			      7},
	[ACTION_THEME] = {"t", "next theme", ANYWHERE, handle_theme, {{'t'}}, "Theme", 9},
	[ACTION_CLOSE] =
		{"Esc", "close, or clear the selection", ANYWHERE, handle_close, {{INPUT_ESCAPE}}},
	[ACTION_REDRAW] = {"Ctrl-L", "redraw", ANYWHERE | IN_MENU, handle_redraw, {{INPUT_REDRAW}}},
	[ACTION_HELP] = {"?, h, F1",
			 "help, with a legend",
			 ANYWHERE,
			 handle_help,
			 {{'?'}, {'h'}, {INPUT_F1}},
			 "Help",
			 0},
	[ACTION_QUIT] = {"q, F10",
			 "quit",
			 ANYWHERE | IN_MENU,
			 handle_quit,
			 {{'q'}, {'Q'}, {INPUT_F10}},
			 "Quit",
			 0},
};

static bool popup_scrolls(const struct monitor *monitor)
{
	return monitor->context.popup == POPUP_HELP || monitor->context.popup == POPUP_REFUSAL;
}

/* An open popup gets the first chance, then the view, then the row's own handler. */
static void act(struct monitor *monitor, enum action_id id, int argument)
{
	if (popup_scrolls(monitor) &&
	    text_page_key(&monitor->popup_page, &monitor->context, id, argument))
		return;
	if (!monitor_offer(monitor, id, argument) && actions[id].run)
		actions[id].run(monitor, id, argument);
}

static void press(struct monitor *monitor, int key)
{
	for (enum action_id id = 0; id < ACTION_COUNT; id++)
		for (int i = 0; actions[id].places & monitor_place(monitor) && i < BINDINGS_MAX;
		     i++)
			if (actions[id].bindings[i].key == key) {
				act(monitor, id, actions[id].bindings[i].argument);
				return;
			}
}

static void click(struct monitor *monitor, int x, int y)
{
	const struct view *view = views[monitor->view];

	for (const struct button *button = monitor->buttons;
	     button < monitor->buttons + monitor->button_count; button++) {
		if (!box_holds(button->box, x, y))
			continue;
		if (button->view == VIEW_COUNT)
			press(monitor, button->key);
		else
			monitor_show_view(monitor, button->view);
		return;
	}
	if (monitor->context.popup)
		monitor->context.popup = POPUP_NONE;
	else if (monitor->menu.open)
		settings_menu_click(monitor, x, y);
	else if (view->click)
		view->click(monitor->view_states[monitor->view], &monitor->context, x, y);
}

/* Over the bars it zooms; over text or the lanes' labels it scrolls. */
static void turn_wheel(struct monitor *monitor, int direction, int x)
{
	struct view_context *context = &monitor->context;
	struct box body = layout_screen(monitor->width, monitor->height, 0).body;
	int column = x - body.x - layout_chart(body, 0, 0).left;

	if (monitor_place(monitor) == IN_MENU) {
		settings_menu_move(&monitor->menu, direction);
		return;
	}
	if (popup_scrolls(monitor) || views[monitor->view]->is_text || column < 0) {
		act(monitor, ACTION_LANE, direction);
		return;
	}
	viewport_zoom(&context->viewport, direction, MIN(column, context->viewport.scale.columns));
	context_hurry(context);
}

static void answer_quit(struct monitor *monitor, int key)
{
	monitor->stop_source = key == 's' || key == INPUT_F10;
	monitor->quit = monitor->stop_source || key == 'l';
	if (key == INPUT_ESCAPE)
		monitor->context.popup = POPUP_NONE;
}

void keys_handle(struct monitor *monitor, struct input input)
{
	struct view_context *context = &monitor->context;

	if (!input.key)
		return;
	context->notice.until_ns = context->now_ns;
	context->stale = true;
	if (monitor->search.asking) {
		if (search_type(&monitor->search, context, input.key))
			monitor_show_view(monitor, VIEW_CHART);
	} else if (context->popup == POPUP_QUIT) {
		answer_quit(monitor, input.key);
	} else if (input.key == INPUT_CLICK) {
		click(monitor, input.x, input.y);
	} else if (input.key == INPUT_WHEEL_UP || input.key == INPUT_WHEEL_DOWN) {
		turn_wheel(monitor, input.key == INPUT_WHEEL_UP ? -1 : 1, input.x);
	} else if (monitor_place(monitor) != IN_MENU || !settings_menu_type(monitor, input.key)) {
		press(monitor, input.key);
	}
	monitor_grant_device(monitor);
	if (context->wants_chart)
		monitor_show_view(monitor, VIEW_CHART);
	context->wants_chart = false;
}
