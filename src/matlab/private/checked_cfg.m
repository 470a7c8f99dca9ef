function cfg = checked_cfg(cfg, fields)
%CHECKED_CFG Drop empty fields, and refuse those that are missing or misspelt.
%   The program checks the values.
names = fieldnames(cfg);
cfg = rmfield(cfg, names(structfun(@isempty, cfg)));
known = {fields.name};

unknown = setdiff(fieldnames(cfg), known);
for i = 1:numel(unknown)
    [distance, nearest] = min(cellfun(@(name) edit_distance(lower(unknown{i}), name), known));
    meant = fields(nearest);
    changes_nothing = strcmp(meant.use, 'ignored') || isequal(cfg.(unknown{i}), field_or(cfg, meant.name, meant.usual));
    if distance > 1 + (numel(unknown{i}) > 5) || changes_nothing
        warning('mcsim:input', 'cfg.%s: is not a known field, and is ignored', unknown{i});
    elseif meant.guarded
        error('mcsim:input', 'cfg.%s: is not a known field; did you mean %s?', unknown{i}, meant.name);
    else
        warning('mcsim:input', 'cfg.%s: is not a known field, and is ignored; did you mean %s?', unknown{i}, meant.name);
    end
end
if numel(field_or(cfg, 'lambda', 0)) > 1
    warning('mcsim:input', 'cfg.lambda: is not one number, and is ignored; a sweep goes in cfg.wavelengths');
    cfg = rmfield(cfg, 'lambda');
end
needed = known([fields.required]);
if ~isfield(cfg, 'shapes')
    needed{end + 1} = 'vol';
end
if any(isfield(cfg, {'probe', 'srclabel', 'brightness'}))
    needed = setdiff(needed, {'srcpos', 'srcdir'});
elseif isfield(cfg, 'srcend')
    needed = setdiff(needed, {'srcdir'});
end
missing = setdiff(needed, fieldnames(cfg));
if ~isempty(missing)
    error('mcsim:input', 'cfg.%s: is missing', missing{1});
end
if ~isequal(field_or(cfg, 'issaveerror', 0), 0)
    warning('mcsim:input', 'cfg.issaveerror: is ignored, since mcsimlab gives no errors of the volume');
end
% In MCX, modulated light makes these a complex fluence rate.
if field_or(cfg, 'omega', 0) ~= 0 && isscalar(field_or(cfg, 'seed', 0)) && any(strcmpi(field_or(cfg, 'outputtype', ''), {'energy', 'length'}))
    cfg.outputtype = 'flux';
end
end

function distance = edit_distance(first, second)
row = 0:numel(second);
for i = 1:numel(first)
    row = [i, min(row(2:end) + 1, row(1:end - 1) + (first(i) ~= second))];
    row = cummin(row - (0:numel(second))) + (0:numel(second));
end
distance = row(end);
end
