function [table, header, rest] = read_records(file)
%READ_RECORDS The table [column, record] of a .mch or .mct file, its header, and the words after the table.
words = read_words(file);
fields = double(words(1:16));
header = struct('media', fields(3), 'patterns', fields(13), 'columns', fields(14), 'sources', fields(15));
last = 16 + fields(5) * fields(8);
table = reshape(typecast(words(17:last), 'single'), fields(5), fields(8));
rest = words(last + 1:end);
end
