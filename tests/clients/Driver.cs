// Lets conformance.py use the C# client: a command is a line of JSON, and so is its answer.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using Clockwork;

static class Driver
{
    static readonly TextWriter Output =
        new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false));
    static ClockworkClient client;
    static string[] roster;
    static int frames;

    static void Print(string key, JsonValue value) =>
        Output.WriteLine(new JsonValue { [key] = value });

    static JsonValue Describe(ClockworkException error) => new JsonValue
    {
        ["code"] = (int)error.Code,
        ["message"] = error.Message,
        ["path"] = error.Path,
        ["data"] = error.Details,
    };

    static double NumberOf(JsonValue value) => value.Text == "NaN" ? double.NaN : value.Number;

    static string TextOrNull(JsonValue value) => value.Text == "" ? null : value.Text;

    static void Set(string agent, string fact, JsonValue value)
    {
        float[] axes = value.Select(axis => (float)NumberOf(axis)).ToArray();
        if (axes.Length > 0)
            client.Set(agent, fact, axes[0], axes[1], axes[2]);
        else if (value.Kind == JsonKind.Number || value.Text == "NaN")
            client.Set(agent, fact, NumberOf(value));
        else if (value.Kind == JsonKind.Bool)
            client.Set(agent, fact, value.Bool);
        else
            client.Set(agent, fact, TextOrNull(value));
    }

    static void Write(JsonValue command, JsonValue json)
    {
        string kind = command["kind"].Text, agent = command["agent"].Text;
        string name = command["name"].Text;
        switch (kind)
        {
            case "spawn": client.Spawn(agent, name, json); break;
            case "remove": client.Remove(agent); break;
            case "event": client.SendEvent(agent, name, json); break;
            case "perceive": client.Perceive(agent, command["of"].Text, name, 1, 2, 3.5f); break;
            case "json": client.Set(agent, name, json); break;
            case "float":
                client.Set(new[] { agent }, name, new[] { (float)command["value"].Number });
                break;
            default: client.Tag(agent, name, kind == "tag"); break;
        }
    }

    static void PrintEvent(FrameEvent news)
    {
        JsonValue fields = JsonValue.Array(news.Json.ToValue(), news.Type, news.Agent, news.Action,
                                           news.Run.ToString(), news.Target, news.Result,
                                           news.Tick);
        if (news.TryGetPosition(out float x, out float y, out float z))
            new[] { x, y, z }.ToList().ForEach(axis => fields.Add(axis));
        Print("event", fields);
    }

    static void PrintEvent(ClockworkEvent news)
    {
        JsonValue fields = JsonValue.Array(news.Json, news.Type, news.Agent, news.Action, news.Run,
                                           news.Target, news.Result, news.Tick);
        foreach (float axis in news.Position ?? new float[0])
            fields.Add(axis);
        Print("event", fields);
    }

    static void Run(JsonValue command)
    {
        string text = TextOrNull(command["json"]), type = TextOrNull(command["type"]);
        JsonValue json = text == null ? null : JsonValue.Parse(text);
        switch (command["do"].Text)
        {
            case "create":
                client?.Dispose();
                client = new ClockworkClient(command["address"].Text, TextOrNull(command["token"]),
                                             command["timeout"].Number,
                                             TextOrNull(command["tls_ca"]),
                                             command["tls_no_verify"].Kind == JsonKind.Null);
                client.Notification += (method, parameters) => Print("heard", parameters);
                break;
            case "call":
                Print("value", client.Call(command["method"].Text, json));
                break;
            case "send":
                client.Send(command["method"].Text, json,
                            (result, error) => Print("heard", result ?? Describe(error)));
                break;
            case "roster":
                roster = command["ids"].Select(id => id.Text).ToArray();
                break;
            case "attach":
                client.Attach(command["world"].Text, () => roster,
                              type == null ? null : new[] { type }, command["wait"].Bool);
                break;
            case "set":
                Set(command["agent"].Text, command["fact"].Text, command["value"]);
                break;
            case "write":
                Write(command, json);
                break;
            case "detach":
                client.Detach();
                break;
            case "report":
                bool done = command["result"].Text == "done";
                client.Report(command["agent"].Text, command["run"].Text,
                              done ? ActionResult.Done : ActionResult.Failed, json);
                break;
            case "frame":
                int ticks = (int)command["ticks"].Number;
                if (frames++ % 2 == 0) // both forms get their turns
                    client.Frame(ticks, command["wait"].Bool).ToList().ForEach(PrintEvent);
                else
                {
                    foreach (FrameEvent news in client.Step(ticks, command["wait"].Bool))
                        PrintEvent(news);
                }
                break;
            case "parse":
                Print("value", json ?? JsonValue.Parse(""));
                break;
            case "poll":
                client.Poll(0.01);
                break;
            case "failure":
                Print("value", client.Failure == null ? null : Describe(client.Failure));
                break;
            case "state":
                Print("value", new JsonValue
                {
                    ["attached"] = client.Attached, ["tick"] = client.Tick, ["gaps"] = client.Gaps,
                });
                break;
        }
    }

    static void Main()
    {
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        culture.NumberFormat.NumberGroupSeparator = ".";
        culture.NumberFormat.NegativeSign = "\u2212";
        CultureInfo.CurrentCulture = culture;
        var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
        for (string line; (line = input.ReadLine()) != null; Output.Flush())
        {
            try
            {
                Run(JsonValue.Parse(line));
                Print("end", null);
            }
            catch (ClockworkException error)
            {
                Print("end", Describe(error));
            }
            catch (Exception error) when (error is ArgumentException || error is FormatException)
            {
                Print("end", new JsonValue { ["code"] = 0, ["message"] = error.Message });
            }
        }
        client?.Dispose();
    }
}
