function text = json_value(value)
%JSON_VALUE Text, a number, a vector, a matrix, or a cell or struct of those, as JSON.
%   jsonencode would round small numbers such as times, and write NaN as null.
if ischar(value) || isstring(value)
    text = jsonencode(char(value));
elseif isstruct(value) && isscalar(value)
    member = @(name) [jsonencode(name), ':', json_value(value.(name))];
    names = fieldnames(value);
    text = ['{', strjoin(cellfun(member, names(~structfun(@isempty, value))', 'UniformOutput', false), ','), '}'];
elseif isstruct(value)
    text = json_value(num2cell(value));
elseif iscell(value)
    text = ['[', strjoin(cellfun(@json_value, value(:)', 'UniformOutput', false), ','), ']'];
elseif ~isvector(value)
    text = json_value(num2cell(value, 2));
else
    text = sprintf('%.17g,', value);
    text = regexprep(text(1:end - 1), '(-?)(Inf|NaN)', '"$1_$2_"');
    if ~isscalar(value)
        text = ['[', text, ']'];
    end
end
end
