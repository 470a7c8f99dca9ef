function output = run_program(words)
%RUN_PROGRAM Run mcsim with these arguments, and give what it printed. Its errors become MATLAB's.
program = getenv('MCSIM');
if isempty(program)
    program = 'mcsim';
end
if ispc
    line = windows_line([{program}, words]);
else
    quoted = cellfun(@(word) ['''', strrep(word, '''', '''\'''''), ''''], [{program}, words], 'UniformOutput', false);
    line = strjoin(quoted, ' ');
end
[status, output] = system([line, ' 2>&1']);
output = regexprep(output, 'error: [^\n]*run\.json: ', 'error: cfg: ');
if status == 2
    error('mcsim:input', '%s', strtrim(output));
elseif status == 127 || (ispc && status ~= 0 && isempty(strfind(output, 'mcsim: ')))
    error('mcsim:program', '%s\nPut mcsim on the PATH, or name it with setenv(''MCSIM'', ...).', strtrim(output));
elseif status ~= 0
    error('mcsim:run', '%s', strtrim(output));
end
end
