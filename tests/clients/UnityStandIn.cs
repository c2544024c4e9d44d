// Runs the Unity components as the engine would, against stand-ins for the classes that they use.
using System;
using System.Reflection;
using System.Threading;
using Clockwork;
using UnityEngine;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }
    }

    public class Transform
    {
        public Vector3 position, forward = new Vector3(0, 0, 1);
    }

    public class MonoBehaviour
    {
        public string name = "guard";
        public Transform transform = new Transform();
        public MonoBehaviour parent;

        public int GetInstanceID() => 12;

        public T GetComponentInParent<T>() where T : class => parent as T;
    }

    public class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string text) { }
    }

    public class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }

    public static class Debug
    {
        public static void LogError(string text, object source) => throw new Exception(text);
    }
}

static class UnityStandIn
{
    static void Send(MonoBehaviour target, string message) =>
        target.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)
              .Invoke(target, null);

    static void Main(string[] arguments)
    {
        var world = new ClockworkWorld { address = arguments[0] };
        var first = new ClockworkAgent { parent = world, brain = "worker", id = "ada" };
        var second = new ClockworkAgent
            { parent = world, brain = "worker", tags = new[] { "late" } };
        second.transform.position = new Vector3(1, 2, 3);
        int starts = 0, emits = 0;
        first.ActionStarted += start => Send(second, "OnEnable");
        second.ActionStarted += start =>
        {
            Console.WriteLine($"{start.Action} {ClockworkAgent.PositionOf(start).Value.z}");
            if (starts++ == 0)
                second.Report(start.Run);
            Send(first, "OnDisable");
        };
        second.Emitted += emit => emits += emit.Name == "rested" ? 1 : 0;
        Send(first, "OnEnable");
        for (Send(world, "Start"); starts < 2 || emits < 1; Thread.Sleep(2))
            Send(world, "FixedUpdate");
        Send(world, "OnDestroy");
    }
}
