// Untried in Unity: the tests run this against stand-ins for the engine's classes.
using System;
using UnityEngine;

namespace Clockwork
{
    /// <summary>
    /// An agent of the ClockworkWorld above it. It exists while it is enabled, and sends its
    /// position and facing in each frame. Events last only during their callbacks.
    /// </summary>
    public sealed class ClockworkAgent : MonoBehaviour
    {
        [Tooltip("Unique in the world. Leave it empty to have one made.")]
        public string id = "";
        public string brain = "marker";
        public string[] tags = new string[0];

        ClockworkWorld world;

        /// <summary>Begin the action, and keep its Run for Report.</summary>
        public event Action<FrameEvent> ActionStarted;

        /// <summary>The position that the action aims at has changed.</summary>
        public event Action<FrameEvent> ActionUpdated;

        /// <summary>Stop the action, if it still runs.</summary>
        public event Action<FrameEvent> ActionEnded;

        /// <summary>A machine has changed state.</summary>
        public event Action<FrameEvent> StateChanged;

        /// <summary>The brain has called emit.</summary>
        public event Action<FrameEvent> Emitted;

        /// <summary>In each frame: set the agent's other facts here.</summary>
        public event Action<ClockworkClient> SendingFacts;

        /// <summary>Ends an action.</summary>
        public void Report(RunToken run, ActionResult result = ActionResult.Done) =>
            world.Client.Report(id, run, result);

        /// <summary>Delivers an event to the brain.</summary>
        public void SendEvent(string eventName, JsonValue data = null) =>
            world.Client.SendEvent(id, eventName, data);

        /// <summary>Where an action takes place, or null.</summary>
        public static Vector3? PositionOf(FrameEvent action) =>
            action.TryGetPosition(out float x, out float y, out float z)
                ? new Vector3(x, y, z)
                : (Vector3?)null;

        void OnEnable()
        {
            id = id == "" ? $"{name}#{GetInstanceID()}" : id;
            world = GetComponentInParent<ClockworkWorld>();
            if (world == null)
                throw new InvalidOperationException($"{name} has no ClockworkWorld above it");
            world.Add(this);
        }

        void OnDisable()
        {
            if (world != null)
                world.Remove(this);
        }

        internal void Spawn()
        {
            world.Client.Spawn(id, brain);
            foreach (string held in tags)
                world.Client.Tag(id, held);
            SendFacts();
        }

        internal void SendFacts()
        {
            Vector3 at = transform.position, ahead = transform.forward;
            world.Client.Set(id, "position", at.x, at.y, at.z);
            world.Client.Set(id, "facing", ahead.x, ahead.y, ahead.z);
            SendingFacts?.Invoke(world.Client);
        }

        internal void Hear(FrameEvent news)
        {
            switch (news.Kind)
            {
                case EventKind.AgentMissing: Spawn(); break;
                case EventKind.ActionStart: ActionStarted?.Invoke(news); break;
                case EventKind.ActionUpdate: ActionUpdated?.Invoke(news); break;
                case EventKind.ActionEnd: ActionEnded?.Invoke(news); break;
                case EventKind.State: StateChanged?.Invoke(news); break;
                case EventKind.Emit: Emitted?.Invoke(news); break;
            }
        }
    }
}
