namespace Clockwork
{
    /// <summary>The events that games act on. Any other is Other; read its Type.</summary>
    public enum EventKind
    {
        Other, ActionStart, ActionEnd, ActionUpdate, ActionArrived, State, Emit, AgentMissing,
    }

    /// <summary>
    /// Something that happened to an agent, read without allocating. It lasts until the next frame;
    /// its strings and its run token last for good. A text that it lacks is "".
    /// </summary>
    public readonly struct FrameEvent
    {
        static readonly string[] Types =
        {
            "", "action.start", "action.end", "action.update", "action.arrived", "state", "emit",
            "agent.missing",
        };

        internal FrameEvent(JsonView json)
        {
            Json = json;
            JsonView type = json["type"];
            int index = Types.Length - 1;
            while (index > 0 && !type.Is(Types[index]))
                index--;
            Kind = (EventKind)index;
        }

        /// <summary>The whole event.</summary>
        public JsonView Json { get; }

        /// <summary>Its type, to switch on.</summary>
        public EventKind Kind { get; }

        /// <summary>Such as "action.start".</summary>
        public string Type => Json["type"].Text;

        /// <summary>When it happened.</summary>
        public long Tick => (long)Json["tick"].Number;

        /// <summary>The agent's id; an integer is given as its digits.</summary>
        public string Agent => Json["agent"].Text;

        /// <summary>The name of the action.</summary>
        public string Action => Json["action"].Text;

        /// <summary>The token with which to report the action.</summary>
        public RunToken Run => new RunToken(Json["run"]);

        /// <summary>The action's channel, unless that is "main".</summary>
        public string Channel => Json["channel"].Text;

        /// <summary>The id of the agent at which the action is aimed.</summary>
        public string Target => Json["target"].Text;

        /// <summary>The params of an action that starts.</summary>
        public JsonView Params => Json["params"];

        /// <summary>How the action ended.</summary>
        public string Result => Json["result"].Text;

        /// <summary>The machine that changed state.</summary>
        public string Machine => Json["machine"].Text;

        /// <summary>The state that it left.</summary>
        public string From => Json["from"].Text;

        /// <summary>The state that it entered.</summary>
        public string To => Json["to"].Text;

        /// <summary>The name of an emit.</summary>
        public string Name => Json["name"].Text;

        /// <summary>The fields of an emit.</summary>
        public JsonView Data => Json["data"];

        /// <summary>Where the action takes place. False if it has no target.</summary>
        public bool TryGetPosition(out float x, out float y, out float z)
        {
            JsonView at = Json["position"];
            x = (float)at[0].Number;
            y = (float)at[1].Number;
            z = (float)at[2].Number;
            return at.Kind == JsonKind.Array;
        }
    }
}
