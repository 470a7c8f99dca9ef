function varargout = mcsimlab(cfg, ~)
%MCSIMLAB Run mcsim on the cfg struct of MCX's mcxlab.
%   [fluence, detphoton, vol, seeds, trajectory] = MCSIMLAB(cfg) runs one simulation for each element of
%   cfg. Seeds and trajectories are recorded only if those outputs are taken.
%
%   fluence     data [x, y, z, gate, ...], dref (with cfg.issaveref), stat, and mcsim's own summary; the
%               adjoint maps jmua, jd, jmus or jmusp; and where asked for detectors, channels, sensitivity,
%               dose, probes, camera, and with cfg.wavelengths the fluence at each
%   detphoton   detid, srcid, nscat, ppath, mom, p, v, w0 and s, as cfg.savedetflag chooses, with a row for
%               each photon; prop, unitinmm, and the whole table as data. w0 is also there whenever it is not all 1
%   vol         data: the labels, with bit 31 set on the surface under the detectors
%   seeds       data: give it as cfg.seed to replay those photons
%   trajectory  pos, id and data, and with cfg.istrajstokes iquv
%
%   MCSIMLAB('gpuinfo') and MCSIMLAB('version') give the program's own text.
%
%   The program is the one that the environment variable MCSIM names, or else mcsim on the PATH.
%
%   Example:
%     cfg = struct('nphoton', 1e6, 'vol', ones(60, 60, 60, 'uint8'), 'srcpos', [30 30 1], 'srcdir', [0 0 1], ...
%                  'prop', [0 0 1 1; 0.005 1 0.01 1.37], 'tstart', 0, 'tend', 5e-9, 'tstep', 5e-9);
%     fluence = mcsimlab(cfg);
%     imagesc(log10(squeeze(fluence.data(:, 30, :))));

if isequal(cfg, 'gpuinfo')
    varargout = {run_program({'--listgpu'})};
elseif isequal(cfg, 'version')
    varargout = {strtrim(run_program({'--version'}))};
elseif isstruct(cfg) && ~isempty(cfg)
    fields = cfg_fields();
    outputs = cell(numel(cfg), max(nargout, 1));
    for i = 1:numel(cfg)
        outputs(i, :) = simulate(checked_cfg(cfg(i), fields), fields, size(outputs, 2));
    end
    varargout = cell(1, size(outputs, 2));
    for k = 1:numel(varargout)
        varargout{k} = join_structs(outputs(:, k));
    end
else
    error('mcsim:input', 'mcsimlab takes a cfg struct, ''gpuinfo'' or ''version''');
end
end

function outputs = simulate(cfg, fields, count)
folder = tempname();
mkdir(folder);
cleanup = onCleanup(@() remove_folder(folder));
stem = fullfile(folder, 'run');
cfg.issaveseed = count >= 4;
cfg.debuglevel = [regexprep(upper(char(field_or(cfg, 'debuglevel', ''))), '[MP]', ''), repmat('M', 1, count >= 5)];
[weighed, is_w_extra] = with_launch_weights(cfg);
flags = write_input(weighed, fields, stem);
if count >= 3
    flags = [flags, {'--dumpmask', '2', '--zip', 'base64'}];
end
flags = [flags, {'--root', folder, '-s', 'run', '--checkpoint', '0', '--summary', [stem, '_summary.json']}];
if any(isfield(cfg, {'channels', 'maxdistance', 'probe', 'wavelengths'}))
    run_program([flags, {'-F', 'h5', '--keep-state', '0'}]);
else
    run_program([flags, {'-F', 'tx3'}]);
end

summary = jsondecode(fileread([stem, '_summary.json']));
for i = 1:numel(summary.warnings)
    warning('mcsim:run', '%s', strrep(summary.warnings{i}, [stem, '.json'], 'cfg'));
end
outputs = {read_fluence(stem, cfg, summary), [], [], [], []};
if isfile([stem, '.h5'])
    outputs{1} = read_signals(stem, outputs{1}, isfield(cfg, 'wavelengths'));
end
if isfield(cfg, 'polprop') || ~isnumeric(cfg.prop)
    cfg.prop = summary.properties;
end
[outputs{2}, outputs{4}] = read_detected([stem, '.mch'], cfg, is_w_extra && ~isfield(summary, 'guide'));
if count >= 3
    outputs{3} = read_mask([stem, '_vol.jnii']);
end
if count >= 5
    outputs{5} = read_trajectories([stem, '.mct']);
end
outputs = outputs(1:count);
end

function [cfg, is_extra] = with_launch_weights(cfg)
% No weight is right without column W, unless all launch weights are 1. With shared patterns it holds pixels.
columns = field_or(cfg, 'savedetflag', 'dp');
if isnumeric(columns)
    letters = 'dspmxvwi';
    columns = letters(bitget(columns + 5 * (columns == 0), 1:8) == 1);
end
columns = lower(char(columns));
is_extra = field_or(cfg, 'srcnum', 1) == 1 && ~isfield(cfg, 'polprop') && all(isletter(columns) & columns ~= 'w');
if is_extra
    cfg.savedetflag = [columns, 'w'];
end
end

function joined = join_structs(items)
% The runs need not have the same fields.
joined = struct();
for i = 1:numel(items)
    for name = fieldnames(items{i})'
        joined(i).(name{1}) = items{i}.(name{1});
    end
end
end

function remove_folder(folder)
for entry = dir(folder)'
    if ~entry.isdir
        delete(fullfile(folder, entry.name));
    end
end
rmdir(folder);
end
