#include "reader/document/shape.h"

#include "expr/kinds.h"
#include "reader/brain.h"

#include <float.h>

#define SHAPE(...) (&(const cw_shape){__VA_ARGS__})
#define NUMBER(low, high)                                                                          \
    SHAPE(.kind = CW_SHAPE_NUMBER, .what = "a number", .min = (low), .max = (high))
#define INTEGER(low, high)                                                                         \
    SHAPE(.kind = CW_SHAPE_INTEGER, .what = "an integer", .min = (low), .max = (high))
#define CHOICE(...)                                                                                \
    SHAPE(.kind = CW_SHAPE_CHOICE, .what = "a string",                                             \
          .choices = (const char *const[]){__VA_ARGS__, NULL})
#define LIST(name, of) SHAPE(.kind = CW_SHAPE_LIST, .what = (name), .item = (of))
#define MAP(name, of)                                                                              \
    SHAPE(.kind = CW_SHAPE_MAP, .what = "an object of " name " by name", .item = (of))
#define RECORD(name, of) SHAPE(.kind = CW_SHAPE_RECORD, .what = (name), .keys = (of))
#define MERGING(name, of)                                                                          \
    SHAPE(.kind = CW_SHAPE_RECORD, .what = (name), .keys = (of), .merges = true)
#define EITHER(name, ...)                                                                          \
    SHAPE(.kind = CW_SHAPE_EITHER, .what = (name),                                                 \
          .alternatives = (const cw_shape *const[]){__VA_ARGS__, NULL})
#define KEY(name, shape, description)                                                              \
    { name, shape, description, false }
#define NEEDED(name, shape, description)                                                           \
    { name, shape, description, true }
#define END                                                                                        \
    { 0 }

static const cw_shape null = {.kind = CW_SHAPE_NULL, .what = "null"};
static const cw_shape boolean = {.kind = CW_SHAPE_BOOL, .what = "true or false"};
static const cw_shape text = {.kind = CW_SHAPE_TEXT, .what = "a string"};
static const cw_shape name = {.kind = CW_SHAPE_TEXT, .what = "a name in a string"};
static const cw_shape statement = {.kind = CW_SHAPE_TEXT, .what = "a statement in a string"};
static const cw_shape vec3 = {.kind = CW_SHAPE_VEC3, .what = "[x, y, z]"};
static const cw_shape number = {
    .kind = CW_SHAPE_NUMBER, .what = "a number", .min = -DBL_MAX, .max = DBL_MAX};
static const cw_shape amount = {.kind = CW_SHAPE_NUMBER, .what = "a number", .max = DBL_MAX};
// Some thirty years: as ticks, any time fits a 64-bit count.
static const cw_shape seconds = {
    .kind = CW_SHAPE_NUMBER, .what = "a number of seconds", .max = 1e9};
static const cw_shape names = {.kind = CW_SHAPE_LIST, .what = "a list of names", .item = &name};
static const cw_shape statements = {
    .kind = CW_SHAPE_LIST, .what = "a list of statements", .item = &statement};
static const cw_shape expression = {
    .kind = CW_SHAPE_EITHER,
    .what = "an expression (a string, a number or a bool)",
    .alternatives = (const cw_shape *const[]){&text, &number, &boolean, &vec3, NULL},
};

static const cw_shape plain_value = {
    .kind = CW_SHAPE_EITHER,
    .what = "a value of the fact's type",
    .alternatives = (const cw_shape *const[]){&boolean, &number, &text, &vec3, &null, NULL},
};

static const cw_key plain_fact_keys[] = {
    NEEDED("type", SHAPE(.kind = CW_SHAPE_CHOICE, .what = "a string", .choices = cw_kind_names),
           "What it holds"),
    KEY("default", &plain_value,
        "Its first value. Default: zero, or the end of its range that is nearest to zero"),
    KEY("min", &number, "The least that an int or a number can be"),
    KEY("max", &number, "The most that an int or a number can be"),
    KEY("values", &names, "An enum's labels"),
    KEY("observed", &boolean, "The game or a sensor keeps it: effects on it are predictions"),
    END,
};

static const cw_shape plain_fact = {
    .kind = CW_SHAPE_EITHER,
    .what = "a fact (a bool, a number, [x, y, z] or an object with a \"type\")",
    .alternatives = (const cw_shape *const[]){&boolean, &number, &vec3,
                                              RECORD("a fact", plain_fact_keys), NULL},
};

#define KIND_NAME(kind, name, ...) #name,

static const cw_key fact_keys[] = {
    NEEDED("type", CHOICE(CW_KINDS(KIND_NAME) "list", "map"), "What it holds"),
    KEY("default",
        EITHER("a value of the fact's type", &boolean, &number, &text,
               LIST("a list of values", &plain_value), MAP("values", &plain_value), &null),
        "Its first value. Default: zero, or the end of its range that is nearest to zero"),
    KEY("min", &number, "The least that an int or a number can be"),
    KEY("max", &number,
        "The most that an int or a number can be, or the most items of a list (16)"),
    KEY("values", &names, "An enum's labels"),
    KEY("of", &plain_fact, "What each entry of a list or a map holds"),
    KEY("keys", &names, "A map's labels"),
    KEY("observed", &boolean, "The game or a sensor keeps it: effects on it are predictions"),
    END,
};

static const cw_shape fact = {
    .kind = CW_SHAPE_EITHER,
    .what = "a fact (a bool, a number, [x, y, z] or an object with a \"type\")",
    .alternatives =
        (const cw_shape *const[]){&boolean, &number, &vec3, RECORD("a fact", fact_keys), NULL},
};

static const cw_key ring_keys[] = {
    NEEDED("radius", NUMBER(0, FLT_MAX), "How far the points are from the centre"),
    NEEDED("count", INTEGER(1, 4096), "How many points, evenly spaced from +z towards +x"),
    END,
};

static const cw_key grid_keys[] = {
    NEEDED("spacing", NUMBER(0, FLT_MAX), "The distance between neighbouring points"),
    NEEDED("size", INTEGER(1, 64), "How many points lie along each side"),
    END,
};

static const cw_key query_keys[] = {
    KEY("tag", &name, "Only agents with this tag"),
    KEY("brain", &name, "Only agents with this brain"),
    KEY("within", &expression, "Only agents this near"),
    KEY("fov", NUMBER(0, 360), "Only agents in this whole angle about `facing`, in degrees"),
    KEY("perceived", EITHER("true, a sense's name or a list of them", &boolean, &name, &names),
        "Yields the agents that it remembers, by any sense or by these, where it last knew them"),
    KEY("ring", RECORD("a ring", ring_keys), "Yields points on a level circle"),
    KEY("grid", RECORD("a grid", grid_keys), "Yields points of a level square"),
    KEY("around", &expression,
        "The centre of the points, or of the search for agents: an agent or a vec3. Default: "
        "`self`"),
    KEY("values",
        LIST("a list of values",
             EITHER("a bool, a number, a string or [x, y, z]", &boolean, &number, &text, &vec3)),
        "Yields these values, which are all of one type"),
    KEY("list", &name,
        "Yields the items of a list, such as `route` or `leader.route`, or a map's keys"),
    KEY("visible", &boolean, "If true, only the agents or points that it can see on the level"),
    KEY("reachable", &boolean, "If true, only the agents or points to which it has a path"),
    KEY("where", &expression, "A condition on each result, `it`"),
    KEY("order_by", &expression, "A number for each result, `it`; the least comes first"),
    KEY("limit", INTEGER(1, INT32_MAX), "The most results"),
    KEY("cache", &seconds, "How long results are kept. Default: 0"),
    END,
};

static const cw_key sensor_keys[] = {
    KEY("every", &seconds, "The time between runs. Default: 0, at every think"),
    NEEDED("do", &statements, "What it runs"),
    END,
};

static const cw_key action_keys[] = {
    KEY("requires", &expression, "Must hold for it to start"),
    KEY("while", &expression, "It is cancelled when this is false"),
    KEY("effects", &statements, "Assignments applied when it is done, in order, all or none"),
    KEY("cost", &expression, "What it adds to a plan. Default: 1"),
    KEY("target", &expression, "A query, or an agent or vec3 expression; bound at the start"),
    KEY("claim", EITHER("true, false or the name of an agent fact", &boolean, &name),
        "Reserves the target while it is planned or runs, or while the named fact holds it"),
    KEY("slots", &expression, "How many may claim its target. Default: 1"),
    KEY("range", &expression, "Simulated: how near the target it goes. Default: 0.5"),
    KEY("duration", &expression, "Simulated: the seconds that it takes there. Default: 0"),
    KEY("until", &expression, "It is done when this holds, and not by arrival or `duration`"),
    KEY("timeout", &expression, "The seconds after which it ends as `timeout`"),
    KEY("retry_after", &seconds, "How long it is left out after failing. Default: 1"),
    KEY("for", MAP("queries", &name),
        "Binds names to values or a list's items, which a plan chooses"),
    KEY("external", &boolean,
        "In a simulated world it walks, then waits for a report. Default: false"),
    KEY("channel", &name, "An agent runs one action on each. Only `main` walks. Default: main"),
    KEY("interruptible", EITHER("true, false or \"urgent\"", &boolean, CHOICE("urgent")),
        "Whether a planner or a utility may cancel it. Default: true"),
    KEY("params", MAP("expressions", &expression), "Values sent to the game with `action.start`"),
    KEY("on_start", &statements, "Runs when it starts"),
    KEY("on_think", &statements, "Runs at each think while it runs"),
    KEY("on_end", &statements, "Runs however it ends, and can read `event.result`"),
    END,
};

static const cw_key goal_keys[] = {
    NEEDED("wants", &expression, "It is reached when this holds"),
    KEY("when", &expression, "Must hold for it to start"),
    KEY("while", &expression, "Must keep holding"),
    KEY("priority", &expression, "Higher wins. Default: 0"),
    KEY("on_start", &statements, "Runs when it starts"),
    KEY("on_end", &statements, "Runs however it ends"),
    END,
};

static const cw_key planner_keys[] = {
    KEY("goals", &names, "The goals that it chooses from. Default: all"),
    KEY("actions", &names, "The actions that it plans with. Default: all"),
    KEY("replan", CHOICE("always", "on_action_complete", "on_plan_complete"),
        "When it looks for a better goal or plan. Default: always"),
    KEY("goal_update", CHOICE("auto", "manual"),
        "manual: priorities are read only at `agent.update_goals`"),
    KEY("activation", CHOICE("auto", "manual"), "manual: asleep until `agent.activate`"),
    KEY("execute", &boolean, "false: plans are published and no action starts"),
    KEY("inertia", &amount, "Added to the active goal's priority. Default: 0"),
    KEY("distance_cost", &amount, "The cost of one unit of travel. Default: 1"),
    KEY("max_nodes", INTEGER(1, INT32_MAX), "The states that a search may store. Default: 100000"),
    END,
};

static const cw_key curve_keys[] = {
    KEY("type", CHOICE("linear", "quadratic", "exponential", "logistic", "step", "points"),
        "Its formula. Default: linear"),
    KEY("m", &number, "The slope, or an exponential's base. Default: 1"),
    KEY("k", &number, "The exponent, or a logistic's height. Default: 1"),
    KEY("b", &number, "The shift along y. Default: 0"),
    KEY("c", &number, "The shift along x. Default: 0"),
    KEY("points", LIST("a list of [x, y]", LIST("[x, y]", &number)), "Corners, by rising x"),
    END,
};

static const cw_key consideration_keys[] = {
    NEEDED("input", &expression, "The number that it judges"),
    KEY("min", &expression, "The input that maps to 0. Default: 0"),
    KEY("max", &expression, "The input that maps to 1. Default: 1"),
    KEY("curve", RECORD("a curve, as an object", curve_keys),
        "Turns that into a score. Default: linear"),
    END,
};

static const cw_key option_keys[] = {
    NEEDED("run", &name, "The task that it runs"),
    KEY("params", MAP("expressions", &expression),
        "Values that tasks beneath read as `params.NAME`"),
    KEY("group", INTEGER(INT32_MIN, INT32_MAX), "Lower is more urgent. Default: 100"),
    KEY("weight", &expression, "Multiplies its score. Default: 1"),
    KEY("when", &expression, "Must hold for it to start"),
    KEY("while", &expression, "Must keep holding"),
    KEY("required_tags", &names, "The agent must have all of these"),
    KEY("blocking_tags", &names, "The agent must have none of these"),
    KEY("for", MAP("queries", &name), "Binds names to results; each combination is scored"),
    KEY("considerations",
        LIST("a list of considerations",
             RECORD("a consideration, as an object", consideration_keys)),
        "Their results are multiplied"),
    KEY("inertia", &amount, "Added to the score that it retains once chosen. Default: 0.5"),
    KEY("inertia_time", &seconds, "The time in which that falls by its first score. Default: 2"),
    KEY("repetition_penalty", &amount, "Added to its penalty each time it ends. Default: 0"),
    KEY("repetition_time", &seconds, "The time in which the penalty fades by that. Default: 2"),
    END,
};

static const cw_shape method = {
    .kind = CW_SHAPE_CHOICE,
    .what = "a string",
    .choices = (const char *const[]){"highest", "weighted_all", "weighted_top_n",
                                     "weighted_top_percent", NULL},
};

static const cw_key choice_keys[] = {
    NEEDED("method", &method, "How it picks among the candidates"),
    KEY("n", &amount, "How many of the best, or within what percentage of the best"),
    END,
};

static const cw_shape choice = {
    .kind = CW_SHAPE_EITHER,
    .what = "a method's name, or an object with a \"method\"",
    .alternatives = (const cw_shape *const[]){&method, RECORD("a choice", choice_keys), NULL},
};

static const cw_key utility_keys[] = {
    NEEDED("options", MAP("options", MERGING("an option, as an object", option_keys)),
           "What it chooses from"),
    KEY("choice", &choice, "How it picks. Default: highest"),
    KEY("group_choice", MAP("choices", &choice), "Overrides `choice` for a group, by its number"),
    KEY("combine", CHOICE("product", "geometric_mean"), "How results combine. Default: product"),
    END,
};

static const cw_key transition_keys[] = {
    KEY("name", &name, "Its name in hooks, events and history"),
    KEY("on", EITHER("an event's name, or a list of them", &name, &names),
        "It is tried only for these events"),
    KEY("when", &expression, "Its condition. Default: true"),
    KEY("to", &name, "The state that it leads to when that holds, or `remain`"),
    KEY("else", &name, "The state that it leads to otherwise. Default: `remain`"),
    KEY("then", &statements, "Runs between `on_leave` and `on_enter`, only with `to`"),
    KEY("internal", &boolean, "It only runs `then`: the state and its task go on. Default: false"),
    KEY("interrupt", &boolean,
        "false: it waits for an uninterruptible action to end. Default: true"),
    END,
};

static const cw_shape transitions = {
    .kind = CW_SHAPE_LIST,
    .what = "a list of transitions",
    .item = RECORD("a transition, as an object", transition_keys),
};

static const cw_key state_keys[] = {
    KEY("run", &name, "The task that runs in it"),
    KEY("params", MAP("expressions", &expression),
        "Values that it and the tasks beneath read as `params.NAME`"),
    KEY("final", CHOICE("done", "failed"), "Entering it ends the machine, with this result"),
    KEY("next", &name, "Its standard successor"),
    KEY("on_enter", &statements, "Runs when it is entered"),
    KEY("on_think", &statements, "Runs at each visit"),
    KEY("on_leave", &statements, "Runs when it is left"),
    KEY("transitions", &transitions, "Tried in order"),
    KEY("pick", CHOICE("first", "last"),
        "Which of those that yield a target fires. Default: the machine's"),
    END,
};

static const cw_key machine_keys[] = {
    NEEDED("states", MAP("states", RECORD("a state, as an object", state_keys)), "Its states"),
    KEY("initial", &name, "The state that it starts in. Default: the first"),
    KEY("any", &transitions, "Transitions tried first in every state"),
    KEY("pick", CHOICE("first", "last"), "The default for its states. Default: first"),
    KEY("resume", &boolean, "It carries on in the state that it was left in. Default: false"),
    KEY("per_tick", INTEGER(1, INT32_MAX),
        "Makes a root a clockwork that visits so many agents a tick"),
    KEY("list", &expression, "Narrows a clockwork's agents"),
    END,
};

static const cw_shape nodes = {
    .kind = CW_SHAPE_LIST, .what = "a list of nodes", .item = &cw_node_shape};

static const cw_key node_keys[] = {
    KEY("run", &name, "Runs a task, and ends as that does"),
    KEY("params", MAP("expressions", &expression),
        "With `run`: values that tasks beneath read as `params.NAME`"),
    KEY("if", &expression, "Is done if this holds, and otherwise fails"),
    KEY("do", &statements, "Runs these, and is done"),
    KEY("wait", &expression, "Is done after so many seconds"),
    KEY("wait_for", EITHER("an event's name, or a list of them", &name, &names),
        "Is done when one of these events comes"),
    KEY("then", &statements, "With `wait_for`: runs when the event comes, and can read its data"),
    KEY("sequence", &nodes, "Runs these in turn, until one fails"),
    KEY("selector", &nodes, "Runs these in turn, until one is done"),
    KEY("reactive", &boolean,
        "With `sequence` or `selector`: earlier conditions are read again at each think"),
    KEY("order", CHOICE("listed", "random"), "With `sequence` or `selector`. Default: listed"),
    KEY("parallel", &nodes, "Runs these side by side"),
    KEY("until", CHOICE("all", "any"),
        "With `parallel`: all are done or one fails; or any one ends. Default: all"),
    KEY("for", MAP("queries", &name), "Binds one name to each result of a query in turn"),
    KEY("each", &cw_node_shape, "With `for`: what runs for each, until it fails"),
    KEY("name", &name, "Its name in explanations, and what it is known by in an upgrade"),
    KEY("when", &expression, "Must hold for it to start"),
    KEY("while", &expression, "Must hold for it to start and to go on"),
    KEY("timeout", &expression, "The seconds after which it fails"),
    KEY("cooldown", &expression, "The seconds after its end in which it cannot start"),
    KEY("retry", INTEGER(0, INT32_MAX), "Further tries after a failure. Default: 0"),
    KEY("repeat", EITHER("a count or \"forever\"", INTEGER(1, INT32_MAX), CHOICE("forever")),
        "How often it runs, unless it fails. Default: 1"),
    KEY("result", CHOICE("invert", "done", "failed"), "How its end counts for its parent"),
    KEY("on_start", &statements, "Runs when it starts"),
    KEY("on_end", &statements, "Runs however it ends, and can read `event.result`"),
    KEY("resume", &boolean, "On a whole tree: it carries on where it was left. Default: false"),
    END,
};

const cw_shape cw_node_shape = {
    .kind = CW_SHAPE_EITHER,
    .what = "a node (a task's name, or an object)",
    .alternatives = (const cw_shape *const[]){&name, RECORD("a node", node_keys), NULL},
    .definition = "node",
};

static const cw_key sense_keys[] = {
    KEY("query", &name, "A query whose results it perceives, such as one with `fov` for sight"),
    KEY("every", &seconds, "The time between runs of the query. Default: 0, at every think"),
    KEY("forget_after", &seconds, "How long a perception is remembered. Default: 5"),
    END,
};

static const cw_key memory_keys[] = {
    KEY("size", INTEGER(1, CW_LARGEST_MEMORY),
        "The most agents that it remembers; the first to fade gives way. Default: 16"),
    END,
};

static const cw_key tier_keys[] = {
    KEY("within", NUMBER(0, FLT_MAX),
        "How far it reaches. The last tier may leave it out, so that no agent sleeps"),
    KEY("every", &seconds, "The time between thinks in it. Default: that of `think`"),
    END,
};

static const cw_key think_keys[] = {
    KEY("every", &seconds, "The time between thinks; 0 is every tick. Default: 0.1"),
    KEY("tiers", LIST("a list of tiers", RECORD("a tier, as an object", tier_keys)),
        "Rates by distance to the nearest agent tagged `near`; beyond the last, it sleeps"),
    KEY("near", &name, "The tag of the agents that tiers measure from"),
    KEY("unless_tags", &names, "It does not think while it has any of these tags"),
    KEY("freeze_tags", &names, "The same, and its timers and its simulated action stop too"),
    END,
};

static const cw_key body_keys[] = {
    NEEDED("radius", NUMBER(0.001, 1000), "The radius of the disc that it takes up on the ground"),
    END,
};

static const cw_key brain_keys[] = {
    KEY("$schema", &text, "For editors"),
    NEEDED("name", &name, "What `agent.spawn` and `include` refer to"),
    KEY("format", INTEGER(1, CW_BRAIN_FORMAT), "The version of this format. Default: 1"),
    KEY("include", &names, "Brains whose sections are merged in first"),
    KEY("facts", MAP("facts", &fact), "The agent's own facts"),
    KEY("world_facts", MAP("facts", &fact), "The shared facts that it uses, as `world.NAME`"),
    KEY("other_facts", MAP("facts", &fact), "The facts that it uses on other agents"),
    KEY("pair_facts", MAP("facts", &plain_fact),
        "What it remembers about each agent that it perceives, as `perceived(AGENT).NAME`"),
    KEY("senses", MAP("senses", RECORD("a sense, as an object", sense_keys)),
        "The ways in which it perceives other agents"),
    KEY("memory", RECORD("an object", memory_keys), "How much it remembers of what it perceives"),
    KEY("events", MAP("events", MAP("fields", &plain_fact)),
        "The data that events carry, read as `event.NAME`"),
    KEY("define", MAP("expressions", &expression), "Named expressions"),
    KEY("routines", MAP("routines", &statements), "Named lists of statements, called as `name()`"),
    KEY("queries", MAP("queries", RECORD("a query, as an object", query_keys)),
        "How it finds agents, points and values"),
    KEY("sensors",
        MAP("sensors", EITHER("a list of statements, or an object with \"do\"", &statements,
                              RECORD("a sensor", sensor_keys))),
        "Statements that keep facts current"),
    KEY("actions", MAP("actions", RECORD("an action, as an object", action_keys)),
        "What it can do"),
    KEY("goals", MAP("goals", RECORD("a goal, as an object", goal_keys)), "What it wants"),
    KEY("planners", MAP("planners", RECORD("a planner, as an object", planner_keys)),
        "Tasks that pick a goal and plan for it"),
    KEY("utilities", MAP("utilities", MERGING("a utility, as an object", utility_keys)),
        "Tasks that pick an option by score"),
    KEY("machines", MAP("machines", MERGING("a machine, as an object", machine_keys)),
        "State machines"),
    KEY("trees", MAP("trees", &cw_node_shape), "Behaviour trees, each given by its root node"),
    KEY("run", EITHER("a task's name, or a list of machines and trees", &name, &names),
        "The root task, or machines and trees that run side by side"),
    KEY("think", RECORD("an object", think_keys), "How often it thinks"),
    KEY("body", RECORD("a body, as an object", body_keys),
        "Makes it steer round other agents that have one, in a simulated world"),
    END,
};

const cw_shape cw_brain_shape = {
    .kind = CW_SHAPE_RECORD, .what = "a brain, as an object", .keys = brain_keys};
