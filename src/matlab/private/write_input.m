function flags = write_input(cfg, fields, stem)
%WRITE_INPUT Write cfg as the JSON file STEM.json, and give the flags that run it.
places = cell2struct({fields.place}', {fields.name}', 1);
members = [direct_members(cfg, fields); converted_members(cfg, places)];
if isfield(cfg, 'vol')
    members = [members; volume_members(cfg.vol, places)];
end
members = members';
text = sprintf('"%s": %s,\n', members{:});
write_text([stem, '.json'], ['{', text(1:end - 2), '}']);

flags = {'-f', [stem, '.json'], '--no-errors', '--repeat', sprintf('%d', field_or(cfg, 'respin', 1))};
if isfield(cfg, 'shapes')
    write_text([stem, '_shapes.json'], cfg.shapes);
    if isfield(cfg, 'vol')
        flags = [flags, {'--shapes', [stem, '_shapes.json']}];
    else
        flags = [flags, {'--json', [stem, '_shapes.json']}];
    end
end
if isfield(cfg, 'gpuid') && isnumeric(cfg.gpuid)
    % As a mask, since the program reads 10 and 11 as masks.
    flags = [flags, {'--gpu', sprintf('%d', ismember(1:max([cfg.gpuid, 1]), cfg.gpuid))}];
elseif isfield(cfg, 'gpuid')
    flags = [flags, {'--gpu', char(cfg.gpuid)}];
end
if isfield(cfg, 'workload')
    shares = sprintf('%g,', cfg.workload);
    flags = [flags, {'--workload', shares(1:end - 1)}];
end
end

function members = direct_members(cfg, fields)
members = cell(0, 2);
% Flags name the temporary files and turn the volume's errors off, whatever these two say.
given = setdiff(fieldnames(cfg), {'session', 'issaveerror'});
for field = fields(ismember({fields.name}, given) & ismember({fields.use}, {'value', 'rows'}))'
    value = cfg.(field.name);
    if strcmp(field.use, 'rows') && ~iscell(value) && ~isstruct(value)
        value = num2cell(value, 2);
    end
    members(end + 1, :) = {field.place, json_value(value)};
end
end

function members = converted_members(cfg, places)
seed = field_or(cfg, 'seed', 1648335518);
if isscalar(seed)
    members = {places.seed, json_value(seed)};
else
    members = {'Session.Replay', jdata(seed, fliplr(size(seed)), 'row')};
end
if isfield(cfg, 'srcpattern')
    members(end + 1, :) = {places.srcpattern, jdata(single(cfg.srcpattern), size(cfg.srcpattern), 'column')};
end
for name = reshape(intersect(fieldnames(cfg), {'brightness', 'concentration'}), 1, [])
    values = cfg.(name{1});
    if ischar(values) || isstring(values)
        members(end + 1, :) = {places.(name{1}), json_value(values)};
    else
        members(end + 1, :) = {places.(name{1}), jdata(single(values), size(values), 'column')};
    end
end
if isfield(cfg, 'omega')
    members(end + 1, :) = {places.omega, json_value(cfg.omega / (2 * pi))};
end
% Here 'flux' is the fluence rate, which is the default. In the JSON form it is the fluence.
if ~strcmpi(field_or(cfg, 'outputtype', 'flux'), 'flux')
    members(end + 1, :) = {places.outputtype, json_value(cfg.outputtype)};
end
end

function members = volume_members(volume, places)
members = cell(0, 2);
if islogical(volume)
    volume = uint8(volume);
end
if ndims(volume) == 4 && isinteger(volume) && size(volume, 1) == 1
    volume = permute(volume, [2, 3, 4, 1]);
elseif ndims(volume) == 4
    formats = {'float 1', 'mua_float'; 'float 2', 'muamus_float'; 'float 3', 'labelplus'; 'float 4', 'asgn_float'
               'int8 4', 'asgn_byte'; 'int8 8', 'svmc'; 'int16 2', 'muamus_short'; 'int16 3', 'mixlabel'};
    kind = regexprep(class(volume), {'^u', 'single|double'}, {'', 'float'});
    row = strcmp(formats(:, 1), sprintf('%s %d', kind, size(volume, 1)));
    if ~any(row)
        error('mcsim:input', 'cfg.vol: a 4-D volume has its components first: 1 to 4 of single, 4 or 8 of int8, or 2 or 3 of int16');
    end
    members = {'Domain.MediaFormat', json_value(formats{row, 2})};
    volume = permute(volume, [2, 3, 4, 1]);
end
members(end + 1, :) = {places.vol, jdata(volume, size(volume), 'column')};
end

function text = jdata(values, extents, order)
bytes = typecast(values(:)', 'uint8');
text = sprintf(['{"_ArrayType_": "%s", "_ArraySize_": %s, "_ArrayOrder_": "%s", "_ArrayZipType_": "base64", ', ...
                '"_ArrayZipData_": "%s"}'], class(values), json_value(extents), order, matlab.net.base64encode(bytes));
end

function write_text(file, text)
handle = fopen(file, 'w');
cleanup = onCleanup(@() fclose(handle));
fwrite(handle, text);
end
