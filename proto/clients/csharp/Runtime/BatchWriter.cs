using System.Collections.Generic;

namespace Clockwork
{
    // Writes a frame's line. A request's id, less FirstWriteId, is the index after the last write
    // that it was made from.
    sealed class BatchWriter
    {
        public const int FirstWriteId = 2;

        public readonly Columns Columns = new Columns();
        public string World;

        public void WriteLine(List<Write> writes, long ticks, ByteBuffer output)
        {
            output.Byte('[');
            if (writes.Count == 0) // this finds a dead connection, and a fence
                Begin("agent.set", FirstWriteId, output).Text("\"agents\":[]}},");
            for (int next = 0; next < writes.Count;)
            {
                if (writes[next].IsFact)
                    next = WriteFacts(writes, next, output);
                else if (writes[next].Kind == WriteKind.Report)
                    next = WriteReports(writes, next, output);
                else
                    WriteCommand(writes[next], FirstWriteId + ++next, output);
            }
            if (ticks > 0)
                Begin("world.step", 1, output).Text("\"events\":false,\"ticks\":").Integer(ticks)
                                              .Text("}},");
            output.Bytes[output.Length - 1] = (byte)']';
        }

        ByteBuffer Begin(string method, int id, ByteBuffer output) =>
            output.Text("{\"jsonrpc\":\"2.0\",\"id\":").Integer(id).Text(",\"method\":")
                  .Quoted(method).Text(",\"params\":{\"world\":").Quoted(World).Byte(',');

        int WriteFacts(List<Write> writes, int next, ByteBuffer output)
        {
            while (next < writes.Count && writes[next].IsFact && Columns.Add(writes[next]))
                next++;
            while (Columns.Pending)
            {
                Begin("agent.set", FirstWriteId + next, output).Text("\"partial\":true,");
                Columns.WriteNext(output);
                output.Text("}},");
            }
            return next;
        }

        int WriteReports(List<Write> writes, int next, ByteBuffer output)
        {
            int end = next;
            while (end < writes.Count && writes[end].Kind == WriteKind.Report)
                end++;
            Begin("action.report", FirstWriteId + end, output);
            output.Text("\"partial\":true,\"reports\":[");
            for (; next < end; next++)
            {
                Write report = writes[next];
                output.Text("{\"agent\":").Quoted(report.Agent).Text(",\"run\":\"");
                report.Run.WriteTo(output).Text("\",\"result\":").Quoted(report.Name);
                WriteOptional("facts", report.Json, output).Text(next + 1 < end ? "}," : "}]}},");
            }
            return end;
        }

        static ByteBuffer WriteOptional(string key, string json, ByteBuffer output) =>
            json == null ? output : output.Byte(',').Quoted(key).Byte(':').Text(json);

        void WriteCommand(Write write, int id, ByteBuffer output)
        {
            switch (write.Kind)
            {
                case WriteKind.Spawn:
                    BeginFor("agent.spawn", id, write, output);
                    output.Text(",\"brain\":").Quoted(write.Name);
                    WriteOptional("facts", write.Json, output);
                    break;
                case WriteKind.Remove:
                    BeginFor("agent.remove", id, write, output);
                    break;
                case WriteKind.Event:
                    BeginFor("agent.event", id, write, output);
                    output.Text(",\"event\":").Quoted(write.Name);
                    WriteOptional("data", write.Json, output);
                    break;
                case WriteKind.Perceive:
                    WritePerception(write, Begin("agent.perceive", id, output));
                    break;
                case WriteKind.Tag:
                    Begin("agent.set", id, output).Text("\"agents\":[{\"id\":").Quoted(write.Agent);
                    output.Text(write.Flag ? ",\"add_tags\":[" : ",\"remove_tags\":[");
                    output.Quoted(write.Name).Text("]}]");
                    break;
            }
            output.Text(",\"sequence\":").Integer(write.Sequence).Text("}},");
        }

        ByteBuffer BeginFor(string method, int id, Write write, ByteBuffer output) =>
            Begin(method, id, output).Text("\"ids\":[").Quoted(write.Agent).Byte(']');

        static void WritePerception(Write write, ByteBuffer output)
        {
            output.Text("\"perceptions\":[{\"id\":").Quoted(write.Agent);
            output.Text(",\"of\":").Quoted(write.Text);
            if (write.Name != null)
                output.Text(",\"sense\":").Quoted(write.Name);
            if (write.Flag)
                output.Text(",\"position\":[").Number(write.X).Byte(',').Number(write.Y).Byte(',')
                      .Number(write.Z).Byte(']');
            WriteOptional("facts", write.Json, output).Text("}]");
        }
    }
}
