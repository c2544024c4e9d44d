namespace Clockwork
{
    /// <summary>Something that happened to an agent. A text that it lacks is "".</summary>
    public sealed class ClockworkEvent
    {
        internal ClockworkEvent(JsonValue json)
        {
            Json = json;
        }

        /// <summary>The whole event.</summary>
        public JsonValue Json { get; }

        /// <summary>Such as "action.start". Ignore those that you do not know.</summary>
        public string Type => Json["type"].Text;

        /// <summary>When it happened.</summary>
        public long Tick => (long)Json["tick"].Number;

        /// <summary>The agent's id; an integer is given as its digits.</summary>
        public string Agent => Json["agent"].Text;

        /// <summary>The name of the action that starts or ends.</summary>
        public string Action => Json["action"].Text;

        /// <summary>The token with which to report the action.</summary>
        public string Run => Json["run"].Text;

        /// <summary>The action's channel, unless that is "main".</summary>
        public string Channel => Json["channel"].Text;

        /// <summary>The id of the agent at which the action is aimed.</summary>
        public string Target => Json["target"].Text;

        /// <summary>How the action ended.</summary>
        public string Result => Json["result"].Text;

        /// <summary>Where the action takes place, as x, y and z; or null.</summary>
        public float[] Position
        {
            get
            {
                JsonValue at = Json["position"];
                if (at.Count != 3)
                    return null;
                return new[] { (float)at[0].Number, (float)at[1].Number, (float)at[2].Number };
            }
        }

        /// <summary>Its JSON.</summary>
        public override string ToString() => Json.ToString();
    }
}
