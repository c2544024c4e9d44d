// Untried in Unity: the tests run this against stand-ins for the engine's classes.
using System;
using System.Collections.Generic;
using UnityEngine;

namespace Clockwork
{
    /// <summary>Plays one world, with a frame in each fixed update. Agents go below it.</summary>
    [DefaultExecutionOrder(-100)]
    public sealed class ClockworkWorld : MonoBehaviour
    {
        [Tooltip("HOST:PORT, or several with commas. The token is CLOCKWORK_TOKEN.")]
        public string address = "127.0.0.1:7700";
        public string world = "default";
        [Tooltip("Whether each fixed update runs a tick. Turn it off for a real-time world.")]
        public bool lockStep = true;

        readonly Dictionary<string, ClockworkAgent> agents =
            new Dictionary<string, ClockworkAgent>();
        ClockworkClient client;
        bool hasListedAgents; // until then, the roster settles who exists
        bool stopped;

        /// <summary>A frame's error. Without a listener it is logged.</summary>
        public event Action<ClockworkException> Failed;

        /// <summary>For everything that the components do not do.</summary>
        public ClockworkClient Client => client ?? (client = new ClockworkClient(address));

        /// <summary>The agent with that id, or null.</summary>
        public ClockworkAgent Find(string id) =>
            agents.TryGetValue(id, out ClockworkAgent agent) ? agent : null;

        internal void Add(ClockworkAgent agent)
        {
            agents.Add(agent.id, agent);
            if (hasListedAgents)
                agent.Spawn();
        }

        internal void Remove(ClockworkAgent agent)
        {
            if (Find(agent.id) == agent && agents.Remove(agent.id) && hasListedAgents)
                client?.Remove(agent.id);
        }

        IEnumerable<string> Roster()
        {
            hasListedAgents = true;
            return agents.Keys;
        }

        void Start() => Client.Attach(world, Roster);

        void FixedUpdate()
        {
            if (stopped)
                return;
            foreach (ClockworkAgent agent in agents.Values)
                agent.SendFacts();
            try
            {
                foreach (FrameEvent news in Client.Step(lockStep ? 1 : 0))
                    Find(news.Agent)?.Hear(news);
            }
            catch (ClockworkException error)
            {
                Fail(error);
            }
        }

        void Fail(ClockworkException error)
        {
            bool isBadWrite = error.Details["rejected"].Count > 0;
            stopped = !isBadWrite && (error.Code == ErrorCode.Fenced ||
                                      error.Code == ErrorCode.Forbidden ||
                                      error.Code == ErrorCode.NotFound);
            if (Failed != null)
                Failed(error);
            else
                Debug.LogError($"Clockwork: {error.Message}", this);
        }

        void OnDestroy()
        {
            client?.Dispose();
            client = null;
        }
    }
}
