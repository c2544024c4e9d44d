// Plays frames with moving agents, reports and events, and prints what the steady ones allocated.
using System;
using System.Collections.Generic;
using System.Linq;
using Clockwork;

static class Garbage
{
    const int WarmUp = 60, Frames = 60;

    static void Main(string[] arguments)
    {
        // .NET Standard 2.0 lacks it, but both runtimes have it.
        var allocated = (Func<long>)Delegate.CreateDelegate(
            typeof(Func<long>), typeof(GC).GetMethod("GetAllocatedBytesForCurrentThread"));
        string[] ids =
            Enumerable.Range(0, int.Parse(arguments[1])).Select(n => $"npc-{n}").ToArray();
        var runs = new Dictionary<string, RunToken>();
        var health = new float[ids.Length];
        long before = 0, starts = 0;
        using (var client = new ClockworkClient(arguments[0], timeout: 120))
        {
            foreach (string id in ids)
                client.Spawn(id, "worker");
            client.Attach(wait: true);
            for (int frame = 0; frame < WarmUp + Frames; frame++)
            {
                if (frame == WarmUp)
                {
                    starts = 0;
                    before = allocated();
                }
                for (int index = 0; index < ids.Length; index++)
                {
                    client.Set(ids[index], "position", index, 0, frame * 0.1f);
                    client.Set(ids[index], "awake", frame % 2 == 0);
                    health[index] = 60 + frame * 0.1f;
                }
                client.Set(ids, "health", health);
                for (int index = frame % 8; frame > 0 && index < ids.Length; index += 8)
                    client.Report(ids[index], runs[ids[index]]);
                client.Tag(ids[0], "busy", frame % 2 == 0);
                foreach (FrameEvent news in client.Step(wait: true))
                {
                    if (news.Kind != EventKind.ActionStart || news.Action != "work" ||
                        !news.TryGetPosition(out float x, out float y, out float z) ||
                        x + y + z < 0)
                        continue;
                    runs[news.Agent] = news.Run;
                    starts++;
                }
            }
            long bytes = allocated() - before;
            before = allocated();
            GC.KeepAlive(new byte[1000]);
            long control = allocated() - before;
            Console.WriteLine($"{bytes} {starts} {control}");
        }
    }
}
