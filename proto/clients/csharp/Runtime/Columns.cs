using System;
using System.Collections.Generic;

namespace Clockwork
{
    // Gathers facts into the columns of agent.set, and writes the requests that they need.
    sealed class Columns
    {
        const int MostColumns = 32, MostIdLists = 16, LongColumn = 16;
        const int LongestSafeId = 85; // in UTF-16 units, each of which may take three bytes

        sealed class Column
        {
            public string Fact; // null once it is written
            public WriteKind Kind;
            public readonly List<string> Ids = new List<string>();
            public readonly ByteBuffer Values = new ByteBuffer();
        }

        readonly List<Column> columns = new List<Column>();
        int count;
        // The lists of ids that the world keeps: one for each long request of the last frame.
        readonly List<List<string>> idLists = new List<List<string>>();
        int nextList;

        // Unless the line is alone, it is not known which lists the world will have when it comes.
        public void BeginLine(bool alone) => nextList = alone ? 0 : MostIdLists;

        public void ForgetLists() => idLists.Clear();

        // False if it has to follow the columns so far, in a later request.
        public bool Add(Write write)
        {
            Column column = ColumnFor(write.Name, write.Kind);
            if (column == null)
                return false;
            ByteBuffer values = column.Values;
            if (write.Kind >= WriteKind.Text && column.Ids.Count > 0)
                values.Byte(',');
            column.Ids.Add(write.Agent);
            if (write.Kind == WriteKind.Number)
                values.LittleEndian((ulong)BitConverter.DoubleToInt64Bits(write.Number), 8);
            else if (write.Kind == WriteKind.Bool)
                values.Byte(write.Flag ? 1 : 0);
            else if (write.Kind == WriteKind.Vector)
                values.LittleEndian(write.X).LittleEndian(write.Y).LittleEndian(write.Z);
            else if (write.Text != null)
                values.Quoted(write.Text);
            else
                values.Text(write.Json ?? "null");
            return true;
        }

        Column ColumnFor(string fact, WriteKind kind)
        {
            for (int index = 0; index < count; index++)
            {
                if (columns[index].Fact == fact)
                    return columns[index].Kind == kind ? columns[index] : null;
            }
            for (int index = 0; index < count; index++)
            {
                if (IsEntry(fact, columns[index].Fact) || IsEntry(columns[index].Fact, fact))
                    return null; // their order matters
            }
            if (count == MostColumns)
                return null;
            if (count == columns.Count)
                columns.Add(new Column());
            Column made = columns[count++];
            made.Fact = fact;
            made.Kind = kind;
            made.Ids.Clear();
            made.Values.Length = 0;
            return made;
        }

        static bool IsEntry(string entry, string map) =>
            entry.Length > map.Length && entry[map.Length] == '.' &&
            string.CompareOrdinal(entry, 0, map, 0, map.Length) == 0;

        // Whether any are left for another request.
        public bool Pending
        {
            get
            {
                while (count > 0 && columns[count - 1].Fact == null)
                    count--;
                return count > 0;
            }
        }

        // Writes the members of one request. Columns of the same agents share it.
        public void WriteNext(ByteBuffer output)
        {
            int first = 0;
            while (columns[first].Fact == null)
                first++;
            List<string> ids = columns[first].Ids;
            WriteIds(ids, output);
            output.Text("\"columns\":");
            for (int index = first; index < count; index++)
            {
                if (columns[index].Fact != null && AreEqual(columns[index].Ids, ids))
                    WriteColumn(columns[index], output.Byte(index == first ? '{' : ','));
            }
            output.Byte('}');
        }

        static void WriteColumn(Column column, ByteBuffer output)
        {
            output.Quoted(column.Fact).Byte(':');
            column.Fact = null;
            if (column.Kind >= WriteKind.Text)
            {
                output.Byte('[').Append(column.Values).Byte(']');
                return;
            }
            string numbers = column.Kind == WriteKind.Vector ? "f32" : "f64";
            output.Byte('{').Quoted(column.Kind == WriteKind.Bool ? "bool" : numbers);
            output.Text(":\"").Base64(column.Values).Text("\"}");
        }

        void WriteIds(List<string> ids, ByteBuffer output)
        {
            // One bad id would fail a stored list as a whole.
            if (ids.Count >= LongColumn && nextList < MostIdLists &&
                ids.TrueForAll(id => id.Length > 0 && id.Length <= LongestSafeId))
            {
                if (nextList == idLists.Count)
                    idLists.Add(new List<string>());
                output.Text("\"id_list\":\"client.").Integer(nextList).Text("\",");
                List<string> stored = idLists[nextList++];
                if (AreEqual(stored, ids))
                    return;
                stored.Clear();
                foreach (string id in ids)
                    stored.Add(id);
            }
            output.Text("\"ids\":");
            for (int index = 0; index < ids.Count; index++)
                output.Byte(index == 0 ? '[' : ',').Quoted(ids[index]);
            output.Text("],");
        }

        static bool AreEqual(List<string> first, List<string> second)
        {
            if (first.Count != second.Count)
                return false;
            for (int index = 0; index < first.Count; index++)
            {
                if (first[index] != second[index])
                    return false;
            }
            return true;
        }
    }
}
