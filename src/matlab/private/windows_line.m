function line = windows_line(words)
%WINDOWS_LINE A line for cmd.exe that gives a program these words as they are. The first is the program.
% The program parts its line at spaces outside quotes, and takes backslashes before a quote as escapes. Before
% that, cmd.exe acts on its own signs, unless each has a caret before it. With carets before the quotes too, it
% never takes itself to be between quotes, where carets would stay.
line = ['@"', words{1}, '"'];  % cmd.exe drops the quotes of a line that starts with one
for i = 2:numel(words)
    word = regexprep(words{i}, '(\\+)("|$)', '$1$1$2');
    word = ['"', strrep(word, '"', '\"'), '"'];
    line = [line, ' ', regexprep(word, '(["%!^&|<>()])', '^$1')];
end
end
