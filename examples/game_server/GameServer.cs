// A game server that owns its NPCs' positions and health, and lets Clockwork decide.
//
//     clockwork serve arena.json --data arena-data
//     mcs GameServer.cs /usr/share/clockwork/proto/clients/csharp/Runtime/*.cs
//     mono GameServer.exe [HOST:PORT]
using System;
using System.Collections.Generic;
using System.Threading;
using Clockwork;

sealed class Npc
{
    public float[] Position;
    public int Health = 100;
    public ClockworkEvent Order; // the action.start that it is carrying out
    public int FramesInReach;
}

static class GameServer
{
    const int FrameMilliseconds = 33, SwingFrames = 8, Damage = 25;
    const float Stride = 0.4f, Reach = 1;

    static readonly Dictionary<string, Npc> Npcs = new Dictionary<string, Npc>
    {
        ["ada"] = new Npc { Position = new float[] { -4, 0, 3 } },
        ["bo"] = new Npc { Position = new float[] { 4, 0, 3 } },
        ["zo\u00eb"] = new Npc { Position = new float[] { 0, 0, 8 } },
    };

    // Takes one stride, unless the goal is in reach.
    static bool Walk(float[] at, float[] goal)
    {
        double distance = Math.Sqrt(Math.Pow(goal[0] - at[0], 2) + Math.Pow(goal[2] - at[2], 2));
        for (int axis = 0; axis < 3 && distance > Reach; axis++)
            at[axis] += (goal[axis] - at[axis]) * Stride / (float)distance;
        return distance <= Reach;
    }

    static void Perform(ClockworkClient client, Npc npc)
    {
        Npcs.TryGetValue(npc.Order.Target, out Npc rival);
        if (!Walk(npc.Position, rival?.Position ?? npc.Order.Position))
            return;
        if (++npc.FramesInReach < SwingFrames)
            return;
        if (rival != null)
            rival.Health = Math.Max(0, rival.Health - Damage);
        else
            npc.Health = 100;
        client.Report(npc.Order.Agent, npc.Order.Run, ActionResult.Done);
        npc.Order = null;
    }

    static void Spawn(ClockworkClient client, string name, Npc npc)
    {
        var position = JsonValue.Array(npc.Position[0], npc.Position[1], npc.Position[2]);
        client.Spawn(name, "duellist",
                     new JsonValue { ["position"] = position, ["health"] = npc.Health });
    }

    static void Handle(ClockworkClient client, ClockworkEvent news)
    {
        if (!Npcs.TryGetValue(news.Agent, out Npc npc))
            return;
        switch (news.Type)
        {
            case "agent.missing":
                Spawn(client, news.Agent, npc);
                break;
            case "action.start":
                npc.Order = news;
                npc.FramesInReach = 0;
                Console.WriteLine(
                    $"{news.Agent} starts {news.Action} {news.Run} health {npc.Health}");
                break;
            case "action.end":
                npc.Order = null;
                Console.WriteLine($"{news.Agent} ends {news.Action} {news.Run} {news.Result}");
                break;
        }
    }

    // In an engine, this is the fixed update.
    static void PlayFrame(ClockworkClient client)
    {
        foreach (Npc npc in Npcs.Values)
        {
            if (npc.Order != null)
                Perform(client, npc);
        }
        foreach (var pair in Npcs)
        {
            float[] at = pair.Value.Position;
            client.Set(pair.Key, "position", at[0], at[1], at[2]);
            client.Set(pair.Key, "health", pair.Value.Health);
        }
        // While the daemon is away this gives no events, and the game goes on.
        foreach (ClockworkEvent news in client.Frame())
            Handle(client, news);
    }

    static int Main(string[] arguments)
    {
        string address = arguments.Length > 0 ? arguments[0] : "127.0.0.1:7700";
        try
        {
            using (var client = new ClockworkClient(address))
            {
                client.Attach("arena", () => Npcs.Keys, wait: true);
                for (; ; Thread.Sleep(FrameMilliseconds))
                    PlayFrame(client);
            }
        }
        catch (ClockworkException error)
        {
            Console.Error.WriteLine($"game_server: {error.Message}");
            return 1;
        }
    }
}
